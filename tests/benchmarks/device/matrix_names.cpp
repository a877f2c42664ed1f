// SPDX-License-Identifier: MIT
//
// What few and many names cost, in any build: to look up a copied one, and to write an ETDump.
#include "many_names.hpp"

namespace {

constexpr uint32_t most_copies = 128;

struct copying_config : bench::config {
  static constexpr size_t max_names = most_copies;
};

flatring::storage<copying_config> memory;
flatring::tracer<copying_config> trace;
char copies[most_copies][20];  // of 16 letters each

// `count` is a power of two.
void report_copied(const char* key, uint32_t count) {
  trace.attach(memory, board::clock_hz);
  const auto name = [count](int32_t id) { return copies[static_cast<uint32_t>(id) & (count - 1)]; };
  bench::report_mean(
      key, [name](int32_t id) { trace.end_span(trace.begin_span(name(id), id)); },
      [name](int32_t id) {
        __asm__ volatile("" : : "r"(name(id)));
      });
  bench::save(key, memory);
}

}  // namespace

int main() {
  for (uint32_t index = 0; index != most_copies; ++index) {
    char* letter = copies[index];
    for (const char* stem = "depthwise_2d_"; *stem != 0; ++stem) *letter++ = *stem;
    for (uint32_t unit = 100; unit != 0; unit /= 10) {
      *letter++ = static_cast<char>('0' + index / unit % 10);
    }
  }
  report_copied("copied_4_names_insns", 4);
  report_copied("copied_128_names_insns", most_copies);
  bench::report_dump<bench::config>("encode_16_names_insns", 16, false);
  bench::report_dump<bench::config>("encode_64_names_insns", 64, false);
  return 0;
}
