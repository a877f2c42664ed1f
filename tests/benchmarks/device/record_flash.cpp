// SPDX-License-Identifier: MIT
//
// The least that a firmware links to record: set-up, one span and one allocation.
#include "measure.hpp"

flatring::storage<bench::config> memory;
flatring::tracer<bench::config> trace;
volatile int32_t layer = 5;
volatile uint32_t size = 96;

int main() {
  trace.attach(memory, board::clock_hz);
  const flatring::allocator arena = trace.add_allocator(FLATRING_NAME("arena"));
  {
    FLATRING_SPAN(trace, "conv2d", layer);
    trace.log_allocation(arena, size);
  }
  bench::save("record_flash.ram", memory);
  return 0;
}
