// SPDX-License-Identifier: MIT
//
// What fold() costs for a span. Each run has an outer span and LAYERS layers, with durations from
// 1,000 to 1,000,000 ticks that vary by JITTER thousandths, an outlier in 2% of them, and a timer's
// interrupts. It folds after every run.
//
// The names are copied. Literals cost the same, but which of them collide in the index would
// change with every address in the program.
#include "measure.hpp"

#ifndef LAYERS
#define LAYERS 30
#define JITTER 10
#define KEYS 48
#define WORST_RUN_BYTES 0
#define RUNS 2000
#endif

namespace {

struct port : board::port {
  static constexpr bool counts_down = false;
  static inline uint32_t ticks = 0;
  static uint32_t now() noexcept { return ticks; }
};

struct config : bench::config {
  using port = ::port;
  static constexpr size_t max_names = 24;
  static constexpr size_t max_nested_interrupts = 1;
  static constexpr size_t max_statistics = KEYS;
  static constexpr size_t worst_run_bytes = WORST_RUN_BYTES;
};

flatring::storage<config> memory;
flatring::tracer<config> trace;
uint32_t spans;

uint32_t next_random() {
  static uint32_t state = 1;
  state = state * 1664525 + 1013904223;
  return state >> 8;
}

void work(uint32_t ticks) {
  constexpr uint32_t timer_period = 168'000;
  static uint32_t since_timer;
  port::ticks += ticks;
  for (since_timer += ticks; since_timer >= timer_period; since_timer -= timer_period, ++spans) {
    trace.enter_interrupt("timer", 15);
    port::ticks += 200 + next_random() % 40;
    trace.leave_interrupt(15);
  }
}

void log_layer(int32_t layer) {
  const char name[] = {'o', 'p', static_cast<char>('a' + layer % 16), 0};
  const auto span = trace.begin_span(name, layer);
  const uint32_t usual = 1000U << layer * 7 % 11;
  const uint32_t varied = usual + next_random() % (usual * JITTER / 1000 + 1);
  work(next_random() % 50 == 0 ? varied + next_random() % usual : varied);
  trace.end_span(span);
}

}  // namespace

int main() {
  trace.attach(memory, 168'000'000);
  uint32_t spent = 0;
  for (uint32_t run = 0; run != RUNS; ++run, ++spans) {
    trace.begin_run(FLATRING_NAME("model"));
    const auto span = trace.begin_span("infer");
    for (int32_t layer = 0; layer != LAYERS; ++layer, ++spans) log_layer(layer);
    trace.end_span(span);
    spent += bench::instructions(1, [](int32_t) { trace.fold(); });
  }
  bench::report("fold", spent, spans);
  bench::report("spans", spans);
  bench::report("storage", sizeof memory);
  bench::save("fold.ram", memory);
  return 0;
}
