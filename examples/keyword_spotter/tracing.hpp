// SPDX-License-Identifier: MIT
//
// The firmware's tracer. SPOTTER_DIGESTS selects a configuration for a part with little RAM.
#pragma once

#include <flatring/flatring.hpp>

#include "board.hpp"

namespace spotter {

enum category : uint32_t { timing = 1, tensors = 2 };

struct config : flatring::default_config {
  using port = board::port;
  static constexpr size_t max_names = 24;
  static constexpr size_t max_name_length = 23;

#ifdef SPOTTER_DIGESTS
  // No room for one activation of 8,000 bytes, but enough for a digest of each.
  static constexpr size_t event_bytes = 2048;
  static constexpr bool tensor_digests = true;
  static constexpr uint32_t categories = tensors;
#else
  // Every span and every activation of three inferences.
  static constexpr size_t event_bytes = size_t{16} * 1024;
  static constexpr size_t tensor_bytes = size_t{216} * 1024;
#endif
};

inline constexpr uint32_t inferences = config::tensor_digests ? 1 : 3;

inline flatring::tracer<config> trace;

}  // namespace spotter
