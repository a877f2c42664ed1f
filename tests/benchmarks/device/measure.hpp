// SPDX-License-Identifier: MIT
//
// Counts instructions on QEMU's mps2-an386 under -icount shift=0, where the board's timer ticks
// once in 40 of them.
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
  return (start - board::port::now()) * 40;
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

// Writes a tracer's memory to a file, for the benchmark to check.
template <class Storage>
void save(const char* name, const Storage& memory) {
  const board::file image(name);
  image(&memory, sizeof memory);
}

}  // namespace bench
