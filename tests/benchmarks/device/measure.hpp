// SPDX-License-Identifier: MIT
//
// Counts instructions by the board's timer, under QEMU with -icount shift=0: each takes 1 ns.
#pragma once

#include <flatring/flatring.hpp>

#include "board.hpp"

namespace bench {

inline constexpr uint32_t calls = 10'000;

// The default features, in a ring that the calls wrap.
struct config : flatring::default_config {
  using port = board::port;
  static constexpr size_t event_bytes = 32768;
};

// Prints a figure for firmware.py, which divides.
inline void report(const char* key, uint32_t total, uint32_t count = 1) {
  board::print(key);
  board::print(" ");
  board::print_number(total);
  board::print("/");
  board::print_number(count);
  board::print("\n");
}

// Instructions that work(index) takes for each index below `count`, the loop included.
template <class Work>
__attribute__((noinline)) uint32_t instructions(uint32_t count, Work work) {
  const uint32_t start = board::port::now();
  for (int32_t index = 0; index != static_cast<int32_t>(count); ++index) {
    work(index);
    __asm__ volatile("" : "+r"(index) : : "memory");  // neither unrolled nor merged
  }
  const uint32_t end = board::port::now();
  const uint32_t ticks = flatring::detail::counts_down_of<board::port> ? start - end : end - start;
  constexpr uint32_t quarter_ns_a_tick = 4'000'000'000 / board::clock_hz;
  return ticks * quarter_ns_a_tick / 4;
}

// Reports the mean cost of `work` over that of `baseline`, after one round that wraps the ring.
template <class Work, class Baseline>
void report_mean(const char* key, Work work, Baseline baseline) {
  instructions(calls, work);
  report(key, instructions(calls, work) - instructions(calls, baseline), calls);
}

template <class Work>
void report_mean(const char* key, Work work) {
  report_mean(key, work, [](int32_t) {});
}

// Paints the stack, and sees how much of the paint work() leaves. Arm only.
template <class Work>
__attribute__((noinline)) uint32_t stack_bytes(Work work) {
  constexpr uint32_t paint = 0xC0FFEE11;
  constexpr uint32_t words = 1024;
  volatile uint32_t* top = nullptr;
  __asm__ volatile("mov %0, sp" : "=r"(top));
  volatile uint32_t* word = top - words;
  for (uint32_t index = 0; index != words; ++index) word[index] = paint;
  work();
  while (*word == paint) ++word;
  return 4 * static_cast<uint32_t>(top - word);
}

// Writes a tracer's memory to a file, for the benchmark to check.
template <class Storage>
void save(const char* name, const Storage& memory) {
  const board::file image(name);
  image(&memory, sizeof memory);
}

}  // namespace bench
