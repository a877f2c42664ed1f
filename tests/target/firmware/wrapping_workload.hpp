// SPDX-License-Identifier: MIT
//
// Writes every kind of record, tensors and new names, several times round a small ring. The clock
// moves only here, so a ring that loses nothing records the very same events.
#pragma once

#include <flatring/flatring.hpp>

namespace workload {

struct port {
  static inline volatile uint32_t ticks = 0;
  static uint32_t now() noexcept { return ticks; }
  static int lock() noexcept { return 0; }
  static void unlock(int /*before*/) noexcept {}
};

struct small_config : flatring::default_config {
  using port = workload::port;
  static constexpr size_t event_bytes = 1024;
  static constexpr size_t tensor_bytes = 64;
  static constexpr size_t max_names = 12;
  static constexpr size_t max_name_length = 11;
  static constexpr size_t max_descriptions = 3;
  static constexpr size_t max_open_spans = 2;
  static constexpr size_t max_clock_changes = 3;
  static constexpr size_t max_sync_marks = 1;
};

struct lossless_config : small_config {
  static constexpr size_t event_bytes = 4096;
  static constexpr size_t tensor_bytes = 512;
};

inline constexpr int32_t rounds = 3;

inline void pass_time(uint32_t ticks = 10) { port::ticks = port::ticks + ticks; }

template <class Tracer>
void log_spans(Tracer& trace, int32_t round) {
  const char fresh_name[] = {'n', 'e', 'w', static_cast<char>('0' + round), 0};
  const auto inner = trace.begin_span(fresh_name, round);
  pass_time();
  trace.end_span(inner);
  { FLATRING_DELEGATE_SPAN(trace, 5, round); }
  pass_time();
  trace.end_delegate(trace.begin_delegate("fused", round), {fresh_name, 4});
  pass_time();
  { FLATRING_INTERRUPT(trace, "tick", 3); }
  trace.set_chain(round);
  trace.log_span("given", trace.now() - 5, flatring::current_time, round);
}

template <class Tracer>
void log_values(Tracer& trace, int32_t round) {
  alignas(4) uint8_t bytes[36];
  for (size_t index = 0; index != sizeof bytes; ++index) {
    bytes[index] = static_cast<uint8_t>(static_cast<size_t>(round) * 64 + index);
  }
  trace.log_value(round, round);
  trace.log_tensor(round, flatring::tensor(bytes, {36}));
  const auto first = flatring::tensor(bytes + 1, {3});
  const auto second = flatring::tensor(bytes + 9, {2, 4});
  const flatring::tensor_view list[] = {first, second};
  trace.log_tensor_list(round, list, 2);
}

template <class Tracer>
void log_system_events(Tracer& trace, int32_t round) {
  const auto number = static_cast<uint32_t>(round);
  trace.describe_queue(number, FLATRING_NAME("queue"));
  trace.sync_cores(number);
  const flatring::argument arguments[] = {{FLATRING_NAME("round"), round}};
  trace.log_region("region", {"io", arguments, number}, trace.now() - 5);
  trace.log_dispatch({"gemm", 0, number, 0, {8, 4, 1}, {2, 2, 1}, arguments, number}, trace.now());
  trace.log_copy({"weights", 4096, 0, 0, number, number}, trace.now());
  trace.log_counter("current", round);
  trace.change_clock(1000 + number);
  pass_time(0x9000'0000);  // long enough for a time record
  trace.tick();
  trace.log_instant("done", round);
}

template <class Tracer>
void log_round(Tracer& trace, int32_t round) {
  trace.begin_run(FLATRING_NAME("Round"), round);
  FLATRING_SPAN(trace, "outer", round);
  const flatring::allocator arena = trace.add_allocator(FLATRING_NAME("arena"));
  trace.log_allocation(arena, 64);
  trace.log_free(arena, 0x2000'0100);
  pass_time();
  log_spans(trace, round);
  pass_time();
  log_values(trace, round);
  log_system_events(trace, round);
  pass_time();
}

template <class Tracer>
void log_rounds(Tracer& trace) {
  port::ticks = 100;
  for (int32_t round = 0; round != rounds; ++round) log_round(trace, round);
}

}  // namespace workload
