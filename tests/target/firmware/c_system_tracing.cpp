// SPDX-License-Identifier: MIT
//
// The tracer of c_system.c: with every feature that a C function needs, but for sync marks.
#include <flatring/adapters/rtos.hpp>

#include "board.hpp"

struct config : flatring::rtos_config<board::port> {
  static constexpr size_t max_statistics = 4;
  static constexpr bool triggers = true;
  static constexpr bool runtime_categories = true;
};

flatring::tracer<config> trace;

#define FLATRING_C_TRACER trace
#include <flatring/adapters/c_functions.hpp>
