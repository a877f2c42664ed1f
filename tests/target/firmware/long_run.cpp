// SPDX-License-Identifier: MIT
//
// For test_long_run.py, which works out the same durations.
//
// First a few runs, from begin_steps() on: the test copies `stepped` after each instruction of
// fold(). Then a million runs through a 4 KiB ring, which leave million.ram.
#include <flatring/flatring.hpp>

#include "board.hpp"

namespace {

struct port : board::port {
  static constexpr unsigned counter_bits = 32;
  static constexpr bool counts_down = false;
  static inline uint32_t ticks = 0;
  static uint32_t now() noexcept { return ticks; }
};

struct small_config : flatring::default_config {
  using port = ::port;
  static constexpr size_t event_bytes = 512;
  static constexpr size_t max_names = 0;
  static constexpr size_t max_statistics = 3;
  static constexpr size_t worst_run_bytes = 96;
};

struct config : flatring::default_config {
  using port = ::port;
  static constexpr size_t max_statistics = 8;
  static constexpr size_t worst_run_bytes = 256;
};

template <class Tracer>
void infer(Tracer& trace, uint32_t conv, uint32_t dense) {
  trace.begin_run(FLATRING_NAME("model"));
  FLATRING_SPAN(trace, "infer");
  {
    FLATRING_SPAN(trace, "conv", 0);
    port::ticks += conv;
  }
  FLATRING_SPAN(trace, "dense", 1);
  port::ticks += dense;
}

}  // namespace

struct stepped_state {
  volatile bool finished = false;
  volatile uint8_t runs = 0;
  flatring::storage<small_config> memory = {};
};

extern "C" {
stepped_state stepped;
[[gnu::noinline]] void begin_steps() { __asm__ volatile("nop" : : : "memory"); }
}

int main() {
  static flatring::tracer<small_config> small;
  small.attach(stepped.memory, 1'000'000'000);
  // New entries, the usual case, a wider range, a total that carries, and a full table.
  static constexpr uint32_t convs[] = {1'500'000'000, 1'500'000'000, 900, 1'600'000'000, 70'000};
  for (const uint32_t conv : convs) {
    infer(small, conv, 40);
    if (conv == 70'000) {
      FLATRING_SPAN(small, "extra");
    }
    stepped.runs = static_cast<uint8_t>(stepped.runs + 1);
    stepped.finished = false;
    begin_steps();
    small.fold();
    stepped.finished = true;
  }

  static flatring::storage<config> memory;
  static flatring::tracer<config> trace;
  trace.attach(memory, 1'000'000'000);
  uint32_t random = 1;
  for (uint32_t run = 0; run != 1'000'000; ++run) {
    random = random * 1664525 + 1013904223;
    infer(trace, 20'000 + (random >> 20) + (run % 64 == 0 ? random >> 17 : 0),
          run == 654'321 ? 90'000 : 5'000 + (random >> 12 & 255));
    if (run % 24 == 0) trace.fold();
  }
  trace.freeze();
  board::file("million.ram")(&memory, sizeof memory);
  return 0;
}
