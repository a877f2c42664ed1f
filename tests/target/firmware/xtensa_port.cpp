// SPDX-License-Identifier: MIT
//
// The Xtensa port's clock and lock. Returns the number of the first check that fails.
#include "board.hpp"

namespace {

uint32_t interrupt_level() {
  uint32_t state;
  __asm__ volatile("rsr %0, ps" : "=a"(state));
  return state & 15;
}

}  // namespace

int main() {
  board::port::unlock(0);
  const uint32_t outer = board::port::lock();
  board::port::unlock(board::port::lock());
  if (interrupt_level() != 15) return 1;
  board::port::unlock(outer);
  if (interrupt_level() != 0) return 2;

  // A thousand instructions take 32 emulated microseconds.
  const uint32_t start = board::port::now();
  __asm__ volatile(".rept 1000\n nop\n .endr");
  const uint32_t microseconds = (board::port::now() - start) / (board::clock_hz / 1'000'000);
  return microseconds == 32 ? 0 : 3;
}
