// SPDX-License-Identifier: MIT
//
// The int8 kernels of the backend. They know nothing of tracing.
//
// Activations are height x width x channels. Weights are symmetric and sums are 32 bits wide.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace spotter {

struct activation {
  int32_t height;
  int32_t width;
  int32_t channels;
  int32_t zero_point;

  constexpr size_t bytes() const {
    return static_cast<size_t>(height) * static_cast<size_t>(width * channels);
  }
};

// Convolutions pad so that only the stride shrinks the output.
struct window {
  int32_t height;
  int32_t width;
  int32_t stride;
};

inline constexpr int multiplier_bits = 24;

// An output is zero_point + (sum * multiplier + rounding) / 2^multiplier_bits, clamped to int8.
// With a zero point of -128 the clamp is also the ReLU.
struct kernel_arguments {
  activation input;
  activation output;
  window filter;
  const int8_t* weights;
  const int32_t* bias;
  int32_t multiplier;
  int32_t rounding;
};

using kernel = void (*)(const kernel_arguments& layer, const int8_t* input, int8_t* output);

// Weights are output channel x filter height x filter width x input channel.
void convolution(const kernel_arguments& layer, const int8_t* input, int8_t* output);

// The same for a 1 x 1 filter, and faster. Output channels are a multiple of four.
void pointwise(const kernel_arguments& layer, const int8_t* input, int8_t* output);

// Weights are filter height x filter width x channel.
void depthwise(const kernel_arguments& layer, const int8_t* input, int8_t* output);

// Over the whole input; the multiplier does the division.
void average_pool(const kernel_arguments& layer, const int8_t* input, int8_t* output);

}  // namespace spotter
