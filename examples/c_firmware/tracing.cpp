// SPDX-License-Identifier: MIT
//
// The one C++ file that C firmware needs: the limits, the tracer, and the C functions over it.
#include <flatring/flatring.hpp>

#include "board.hpp"

struct config : flatring::default_config {
  using port = board::port;  // on your board, perhaps flatring::ports::cortex_m_dwt
  static constexpr size_t tensor_bytes = 256;
};

flatring::tracer<config> trace;

#define FLATRING_C_TRACER trace
#include <flatring/adapters/c_functions.hpp>
