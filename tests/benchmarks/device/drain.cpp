// SPDX-License-Identifier: MIT
//
// What draining costs for a span: full rings of spans with 16 literal names, repeats included.
#include "measure.hpp"

namespace {

template <bool LargeTable>
struct config : bench::config {
  static constexpr bool large_crc_table = LargeTable;
};

constexpr int32_t rounds = 6;
constexpr int32_t spans_a_round = 1888;  // as many as the ring holds, in sixteens

template <int Name = 0, class Tracer>
void log_sixteen(Tracer& trace, int32_t first) {
  { FLATRING_SPAN(trace, "operator", first + Name); }  // each instance has a literal of its own
  if constexpr (Name != 15) log_sixteen<Name + 1>(trace, first);
}

template <bool LargeTable>
void measure(const char* key) {
  static flatring::storage<config<LargeTable>> memory;
  static flatring::tracer<config<LargeTable>> trace;
  static flatring::stream<config<LargeTable>> stream;
  static uint8_t sent[rounds * bench::config::event_bytes * 5 / 4];
  static size_t size;
  trace.attach(memory, board::clock_hz);

  // The sink keeps the bytes for the benchmark to check, and its own cost is taken off again.
  uint32_t total = 0;
  const auto sink = [&](const void* data, size_t bytes) {
    const uint32_t start = board::port::now();
    flatring::detail::copy_bytes(sent + size, data, bytes);
    size += bytes;
    total -= (start - board::port::now()) * 40;
  };
  for (int32_t round = 0; round != rounds; ++round) {
    for (int32_t index = 0; index != spans_a_round; index += 16) {
      log_sixteen(trace, round * spans_a_round + index);
    }
    const uint32_t spent = bench::instructions(1, [&](int32_t) { stream.drain(trace, sink); });
    total += spent;
  }
  bench::report(key, total, rounds * spans_a_round);
  const board::file capture(key);
  capture(sent, size);
}

}  // namespace

int main() {
  measure<true>("drain_insns");
  measure<false>("drain_small_table_insns");
  return 0;
}
