// SPDX-License-Identifier: MIT
//
// The spans that both flatring and barectf record for the host benchmarks: runs of 100 operators
// with 16 names, of uneven lengths.
#pragma once

#include <cstdint>

namespace bench {

inline constexpr uint32_t span_names = 16;
inline constexpr uint32_t span_clock_hz = 25'000'000;  // as in barectf.yaml

struct counting_port {
  static inline uint32_t time = 0;
  static uint32_t now() noexcept { return time; }
  static int lock() noexcept { return 0; }
  static void unlock(int /*before*/) noexcept {}
};

// Calls record(name, instruction, work) for each span; work() lets its time pass.
template <class Record>
void each_span(uint64_t count, Record record) {
  uint32_t noise = 1;
  for (uint64_t index = 0; index < count; ++index) {
    const auto instruction = static_cast<uint32_t>(index % 100);
    counting_port::time += 20;
    record(instruction % span_names, instruction, [&] {
      noise = noise * 1664525 + 1013904223;
      counting_port::time += 100 + (noise >> 22);
    });
  }
}

}  // namespace bench
