// SPDX-License-Identifier: MIT
//
// Portable kernels, with no SIMD.
#include "kernels.hpp"

namespace spotter {
namespace {

int8_t requantize(const kernel_arguments& layer, int32_t sum) {
  const int64_t scaled = (int64_t{sum} * layer.multiplier + layer.rounding) >> multiplier_bits;
  const int32_t value = static_cast<int32_t>(scaled) + layer.output.zero_point;
  return static_cast<int8_t>(value < -128 ? -128 : value > 127 ? 127 : value);
}

// The taps of a filter, along one axis, that fall inside the input.
struct taps {
  int32_t origin;  // the input position under tap 0
  int32_t first;
  int32_t end;

  taps(int32_t position, int32_t stride, int32_t filter, int32_t inputs, int32_t outputs)
      : origin(position * stride - ((outputs - 1) * stride + filter - inputs) / 2),
        first(origin < 0 ? -origin : 0),
        end(origin + filter > inputs ? inputs - origin : filter) {}
};

// Slides the filter over the input. `product` sums one row of taps for one output channel.
template <class Product>
void slide(const kernel_arguments& layer, const int8_t* input, int8_t* output, Product product) {
  const activation in = layer.input;
  const activation out = layer.output;
  const window filter = layer.filter;
  for (int32_t y = 0; y < out.height; ++y) {
    const taps rows(y, filter.stride, filter.height, in.height, out.height);
    for (int32_t x = 0; x < out.width; ++x) {
      const taps columns(x, filter.stride, filter.width, in.width, out.width);
      for (int32_t channel = 0; channel < out.channels; ++channel) {
        int32_t sum = layer.bias[channel];
        for (int32_t row = rows.first; row < rows.end; ++row) {
          const int32_t pixel = (rows.origin + row) * in.width + columns.origin + columns.first;
          sum += product(input + pixel * in.channels, row * filter.width + columns.first,
                         (columns.end - columns.first) * in.channels, channel);
        }
        *output++ = requantize(layer, sum);
      }
    }
  }
}

}  // namespace

void convolution(const kernel_arguments& layer, const int8_t* input, int8_t* output) {
  const int32_t depth = layer.input.channels;
  const int32_t tap_count = layer.filter.height * layer.filter.width;
  slide(layer, input, output, [&](const int8_t* row, int32_t tap, int32_t size, int32_t channel) {
    const int8_t* weights = layer.weights + (channel * tap_count + tap) * depth;
    int32_t sum = 0;
    for (int32_t index = 0; index < size; ++index) {
      sum += (row[index] - layer.input.zero_point) * weights[index];
    }
    return sum;
  });
}

void depthwise(const kernel_arguments& layer, const int8_t* input, int8_t* output) {
  slide(layer, input, output, [&](const int8_t* row, int32_t tap, int32_t size, int32_t channel) {
    const int8_t* weights = layer.weights + tap * layer.input.channels;
    int32_t sum = 0;
    for (int32_t index = channel; index < size; index += layer.input.channels) {
      sum += (row[index] - layer.input.zero_point) * weights[index];
    }
    return sum;
  });
}

// Each input is loaded once for four output channels.
void pointwise(const kernel_arguments& layer, const int8_t* input, int8_t* output) {
  const int32_t depth = layer.input.channels;
  for (const int8_t* const end = input + layer.input.bytes(); input != end; input += depth) {
    for (int32_t channel = 0; channel < layer.output.channels; channel += 4) {
      const int8_t* weights = layer.weights + channel * depth;
      const int32_t* bias = layer.bias + channel;
      int32_t sums[] = {bias[0], bias[1], bias[2], bias[3]};
      for (int32_t index = 0; index < depth; ++index) {
        const int32_t value = input[index] - layer.input.zero_point;
        sums[0] += value * weights[index];
        sums[1] += value * weights[index + depth];
        sums[2] += value * weights[index + 2 * depth];
        sums[3] += value * weights[index + 3 * depth];
      }
      for (const int32_t sum : sums) *output++ = requantize(layer, sum);
    }
  }
}

void average_pool(const kernel_arguments& layer, const int8_t* input, int8_t* output) {
  const int32_t depth = layer.input.channels;
  for (int32_t channel = 0; channel < depth; ++channel) {
    int32_t sum = 0;
    for (int32_t pixel = 0; pixel < layer.input.height * layer.input.width; ++pixel) {
      sum += input[pixel * depth + channel] - layer.input.zero_point;
    }
    output[channel] = requantize(layer, sum);
  }
}

}  // namespace spotter
