// SPDX-License-Identifier: MIT
//
// A DS-CNN with the layer shapes of MLPerf Tiny's keyword spotter.
//
// The weights and inputs are seeded random numbers, not trained ones: the network does the real
// model's work and recognises nothing.
#pragma once

#include "kernels.hpp"

namespace spotter {

struct layer {
  const char* name;
  kernel run;
  activation output;
  window filter;
  int32_t weight_count;
  int32_t multiplier;  // chosen to keep the activations spread over the int8 range
};

inline constexpr activation features{49, 10, 1, 0};
inline constexpr activation hidden{25, 5, 64, -128};
inline constexpr activation pooled{1, 1, 64, -128};
inline constexpr activation scores{1, 1, 12, 0};
inline constexpr float activation_scale = 0.05F;  // the real value of one step, in every layer

constexpr layer depthwise_layer(const char* name) {
  return {name, depthwise, hidden, {3, 3, 1}, 3 * 3 * 64, 107'460};
}

constexpr layer pointwise_layer(const char* name) {
  return {name, pointwise, hidden, {1, 1, 1}, 64 * 64, 40'300};
}

inline constexpr layer layers[] = {
    {"conv2d", convolution, hidden, {10, 4, 2}, 64 * 10 * 4, 30'000},
    depthwise_layer("depthwise_1"),
    pointwise_layer("pointwise_1"),
    depthwise_layer("depthwise_2"),
    pointwise_layer("pointwise_2"),
    depthwise_layer("depthwise_3"),
    pointwise_layer("pointwise_3"),
    depthwise_layer("depthwise_4"),
    pointwise_layer("pointwise_4"),
    {"average_pool", average_pool, pooled, {25, 5, 1}, 0, (1 << multiplier_bits) / (25 * 5)},
    {"fully_connected", pointwise, scores, {1, 1, 1}, 12 * 64, 40'300},
};
inline constexpr size_t layer_count = sizeof layers / sizeof layers[0];

// A linear congruential generator, so that every target computes the same network.
class seeded_numbers {
 public:
  explicit constexpr seeded_numbers(uint32_t seed) : state_(seed) {}

  int8_t next() {
    state_ = state_ * 1'664'525 + 1'013'904'223;
    return static_cast<int8_t>(static_cast<int32_t>(state_ >> 24) - 128);
  }

 private:
  uint32_t state_;
};

}  // namespace spotter
