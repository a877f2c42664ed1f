// SPDX-License-Identifier: MIT
//
// Other code takes SysTick over in each way, a trace for each. Then the firmware faults.
// It needs a board whose SysTick has a reference clock.
#include "captures.hpp"

namespace {

struct config : flatring::default_config {
  using port = flatring::ports::cortex_m_systick;
  static constexpr size_t event_bytes = 1024;
};
flatring::storage<config> memory;
flatring::tracer<config> trace;

volatile uint32_t& systick(uintptr_t offset) {
  return *reinterpret_cast<volatile uint32_t*>(0xE000E010 + offset);
}
constexpr uintptr_t control = 0;
constexpr uintptr_t reload = 4;

void work() {
  FLATRING_SPAN(trace, "work");
  for (volatile int turn = 0; turn != 200; turn = turn + 1) {
  }
}

// No tick() and no full page follow the change, so the way out has to notice it.
bool record(const char* name, void (*change)()) {
  systick(control) = 0;
  if (!config::port::start()) return false;
  trace.attach(memory, board::clock_hz);
  work();
  change();
  work();
  if (!write_dump(trace, name)) return false;
  work();
  return write_image(trace, &memory, sizeof memory, name);
}

volatile uintptr_t return_address;

void on_fault() {
  trace.freeze({board::interrupted_address(), return_address, 3});
  board::file("fault.ram")(&memory, sizeof memory);
  static_cast<void>(write_dump(trace, "fault"));
}

}  // namespace

namespace codec {
[[gnu::noipa]] void decode(int /*frame*/) {
  return_address = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  __builtin_trap();
}
}  // namespace codec

extern "C" [[gnu::noipa]] void play() {
  FLATRING_SPAN(trace, "play");
  codec::decode(1);
}

int main() {
  const bool written = record("reload", [] { systick(reload) = 47'999; }) &&
                       record("source", [] { systick(control) = 1; }) &&
                       record("enable", [] { systick(control) = 4; }) && record("sound", [] {});
  if (!written) return 2;
  trace.attach(memory, board::clock_hz);
  trace.set_build_id(board::build_id().data, board::build_id().size);
  board::on_fault(on_fault);
  play();
  return 0;
}
