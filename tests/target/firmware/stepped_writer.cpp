// SPDX-License-Identifier: MIT
//
// For test_stopped_writer.py, which steps from begin_steps() to end_steps() and copies
// stepped_memory after each instruction. Writes all the events to lossless.ram beforehand.
#include "board.hpp"
#include "wrapping_workload.hpp"

extern "C" {
flatring::storage<workload::small_config> stepped_memory;
[[gnu::noinline]] void begin_steps() { __asm__ volatile("nop" : : : "memory"); }
[[gnu::noinline]] void end_steps() {
  for (;;) __asm__ volatile("");  // one instruction, so that the test need not look at every step
}
}

int main() {
  static flatring::storage<workload::lossless_config> all;
  static flatring::tracer<workload::lossless_config> lossless;
  lossless.attach(all, 1000);
  workload::log_rounds(lossless);
  board::file("lossless.ram")(&all, sizeof all);

  static flatring::tracer<workload::small_config> trace;
  workload::port::ticks = 0;
  trace.attach(stepped_memory, 1000);
  begin_steps();
  workload::log_rounds(trace);
  trace.freeze();
  end_steps();
  return 0;
}
