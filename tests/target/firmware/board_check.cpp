// SPDX-License-Identifier: MIT
//
// Uses each function of board.hpp once: output, the clock and timer, a reset, then a fault.
#include "board.hpp"

namespace {

constexpr uint32_t survivor_mark = 0x600DF00D;
BOARD_NOINIT volatile uint32_t survivor;
volatile uint32_t initialised = 42;
volatile uint32_t interrupts;

void report(const char* name, uint32_t value) {
  board::print(name);
  board::print("=");
  board::print_number(value);
  board::print("\n");
}

void time_ten_interrupts() {
  const auto before = board::port::now();
  board::start_timer(1'000'000, [] { interrupts = interrupts + 1; });
  while (interrupts < 10) {
  }
  board::stop_timer();
  report("before", static_cast<uint32_t>(before));
  report("after", static_cast<uint32_t>(board::port::now()));
  report("clock_hz", board::clock_hz);
}

// An interrupt that falls due under two nested locks waits for the outer unlock.
void check_lock() {
  interrupts = 0;
  const auto outer = board::port::lock();
  board::port::unlock(board::port::lock());
  board::start_timer(50'000, [] {
    board::stop_timer();
    interrupts = interrupts + 1;
  });
  for (volatile int spin = 0; spin < 10'000; spin = spin + 1) {
  }
  report("while_locked", interrupts);
  board::port::unlock(outer);
  for (volatile int spin = 0; spin < 10; spin = spin + 1) {
  }
  report("once_unlocked", interrupts);
}

}  // namespace

int main() {
  if (survivor == survivor_mark) {
    report("after_reset", initialised);
    board::on_fault([] { report("fault", static_cast<uint32_t>(board::interrupted_address())); });
    __builtin_trap();
  }
  report("initialised", initialised);
  board::uart_write("\0\n\xFF", 3);
  board::file("id.bin")(board::build_id().data, board::build_id().size);
  if (!board::has_interrupts) return 3;

  time_ten_interrupts();
  check_lock();
  survivor = survivor_mark;
  initialised = 0;
  board::reset();
}
