// SPDX-License-Identifier: MIT
//
// Repeats the same logging while a real timer interrupt, which logs too, comes a little later each
// time: from before the first instruction to after the last. Run it at 1024 ns an instruction.
#include "captures.hpp"

namespace {

struct config : flatring::default_config {
  using port = board::port;
  static constexpr size_t event_bytes = 8192;
  static constexpr size_t tensor_bytes = 1024;
  static constexpr size_t max_name_length = 15;
};
flatring::storage<config> memory;
flatring::tracer<config> trace;

constexpr uint32_t step_ns = 900;         // under one instruction, with the timers' rounding
constexpr int32_t trials_in_a_file = 16;  // a page each

enum class phase : uint8_t { before, logging, after };
volatile phase now_in;
volatile phase interrupted_in;
volatile bool interrupted;
volatile int32_t trial;

void log_some(flatring::event_name delegate, int32_t element) {
  FLATRING_SPAN(trace, "span", trial);
  trace.end_delegate(trace.begin_delegate(delegate, trial));
  const int32_t elements[] = {trial, element, element, element};
  trace.log_tensor(trial, flatring::tensor(elements, {4}));
}

void on_timer() {
  board::stop_timer();
  FLATRING_INTERRUPT(trace, "interrupt", 1);
  log_some("theirs", static_cast<int32_t>(board::interrupted_address()));
  interrupted_in = now_in;
  interrupted = true;
}

// The test finds each of the last 32 instructions among the interrupted addresses, which shows
// that the sweep is fine enough to miss none.
[[gnu::noinline]] void ruler() {
  __asm__ volatile(".rept 40\n nop\n .endr\n sweep_ruler:\n .rept 32\n nop\n .endr");
}

void run_trial() {
  static_cast<void>(flatring::snapshot(trace));  // ends the page, so that every trial turns one
  now_in = phase::before;
  interrupted = false;
  board::start_timer(16'000 + step_ns * static_cast<uint32_t>(trial), on_timer);
  ruler();
  now_in = phase::logging;
  trace.begin_run("trial");
  log_some("ours", -1);
  now_in = phase::after;
  while (!interrupted) {
  }
}

// An interrupt every 500 instructions or so, while the encoder makes its passes.
bool encode_under_interrupts() {
  trace.attach(memory, board::clock_hz);
  trace.begin_run("busy");
  trial = 0;
  board::start_timer(520'000, [] {
    FLATRING_SPAN(trace, "tick", trial);
    trial = trial + 1;
  });
  while (trial < 600) {
  }
  const int32_t before = trial;
  const bool written = write_dump(trace, "busy");
  board::stop_timer();
  return written && trial > before + 10;
}

}  // namespace

int main() {
  for (int32_t file = 0; interrupted_in != phase::after; ++file) {
    trace.attach(memory, board::clock_hz);
    for (int32_t count = 0; count < trials_in_a_file; ++count) {
      run_trial();
      if (trial == 0 && interrupted_in != phase::before) return 2;
      trial = trial + 1;
    }
    if (!write_image(trace, &memory, sizeof memory, "sweep", file)) return 3;
  }
  board::print_number(static_cast<uint32_t>(trial));
  return encode_under_interrupts() ? 0 : 4;
}
