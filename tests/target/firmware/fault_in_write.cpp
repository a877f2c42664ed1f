// SPDX-License-Identifier: MIT
//
// Takes a real fault in the middle of logging, at a later point after each reset. The handler
// freezes the trace, tries to log, and writes the trace out. The points are the tracer's calls to
// its port, which include one between each record's stores and its commit.
#include "captures.hpp"

namespace {

constexpr uint32_t has_booted = 0xB007ED;
BOARD_NOINIT volatile uint32_t boot_mark;
BOARD_NOINIT volatile int32_t fault_point;
volatile int32_t countdown = -1;

void pass_point() {
  const int32_t left = countdown;
  if (left >= 0) countdown = left - 1;
  if (left != 0) return;
#ifdef __ARM_ARCH_6M__
  // An unaligned load, which also shows that the emulator traps those.
  uintptr_t address = reinterpret_cast<uintptr_t>(&countdown) + 1;
  __asm__ volatile("ldr %0, [%0]" : "+l"(address));
#else
  __builtin_trap();
#endif
}

struct config : flatring::default_config {
  struct port : board::port {
    static auto now() {
      pass_point();
      return board::port::now();
    }
    static void clean_cache(const void* /*data*/, size_t /*size*/) { pass_point(); }
  };
  static constexpr size_t event_bytes = 1024;
  static constexpr size_t tensor_bytes = 256;
  static constexpr size_t max_tensor_rank = 2;
};
flatring::storage<config> memory;
flatring::tracer<config> trace;

void on_fault() {
  trace.freeze();
  if (trace.log_instant("in_handler") != flatring::status::frozen) board::exit(2);
  if (!write_image(trace, &memory, sizeof memory, "fault", fault_point)) board::exit(3);
  if (!write_dump(trace, "fault", fault_point)) board::exit(4);
  fault_point = fault_point + 1;
  board::reset();
}

}  // namespace

int main() {
  if (boot_mark != has_booted) fault_point = 0;
  boot_mark = has_booted;
  board::on_fault(on_fault);
  trace.attach(memory, board::clock_hz);
  trace.begin_run("Execute");

  int32_t instruction = 0;
  for (; instruction < 100; ++instruction) {
    FLATRING_SPAN(trace, "span", instruction);
  }
  countdown = fault_point;
  while (instruction < 109) {
    trace.end_span(trace.begin_span("odd", instruction++));
    trace.log_value(instruction++, 0x0102'0304'0506'0708LL);
    const int32_t elements[] = {instruction, instruction};
    trace.log_tensor(instruction++, flatring::tensor(elements, {2}));
  }
  board::print_number(static_cast<uint32_t>(fault_point));
  return 0;
}
