// SPDX-License-Identifier: MIT
//
// The one C++ file of every_call.c.
#include "support.hpp"

struct config : flatring::default_config {
  using port = manual_port;
  static constexpr size_t tensor_bytes = 64;
};
flatring::tracer<config> trace;

#define FLATRING_C_TRACER trace
#include <flatring/adapters/c_functions.hpp>

extern "C" void pass_time() { ticks += 10; }

// C code that was compiled against the release has set aside this much room.
static_assert(sizeof(flatring_span) == 32 && sizeof(flatring_allocator) == 24);
static_assert(sizeof(flatring_tensor) == 48 + 10 * sizeof(void*));
