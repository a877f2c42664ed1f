// SPDX-License-Identifier: MIT
//
// For test_stopped_writer.py, which steps from begin_steps() on and copies `stepped` after each
// instruction. Then it puts each copy back, and a fault handler streams it to handled.bin.
// All the events go to lossless.ram beforehand.
#include "board.hpp"
#include "wrapping_workload.hpp"

struct stepped_state {
  volatile bool finished = false;
  flatring::tracer<workload::small_config> trace;
  flatring::storage<workload::small_config> memory = {};
};

extern "C" {
stepped_state stepped;
[[gnu::noinline]] void begin_steps() { __asm__ volatile("nop" : : : "memory"); }
[[gnu::noinline]] void take_fault() { __asm__ volatile("nop\n nop" : : : "memory"); }
}

int main() {
  static flatring::storage<workload::lossless_config> all;
  static flatring::tracer<workload::lossless_config> lossless;
  lossless.attach(all, 1000);
  workload::log_rounds(lossless);
  board::file("lossless.ram")(&all, sizeof all);

  workload::port::ticks = 0;
  stepped.trace.attach(stepped.memory, 1000);
  begin_steps();
  workload::log_rounds(stepped.trace);
  stepped.trace.freeze();
  stepped.finished = true;

  const board::file handled("handled.bin");
  for (;;) {
    take_fault();
    stepped.trace.freeze();
    flatring::stream<workload::small_config>().drain(stepped.trace, handled);
  }
}
