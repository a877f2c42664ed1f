// SPDX-License-Identifier: MIT
//
// With no debugger: a trace in .noinit survives a watchdog's reset, and the next boot prints it.
// On the host: flatring summary console.log --elf after_reset.elf
#include <flatring/flatring.hpp>

#include "board.hpp"

namespace {

struct config : flatring::default_config {
  using port = board::port;
  static constexpr size_t event_bytes = 1024;
  static constexpr size_t max_names = 4;
  static constexpr size_t max_open_spans = 4;
};

BOARD_NOINIT flatring::storage<config> memory;
flatring::tracer<config> trace;

void print_line(const char* line) {
  board::print(line);
  board::print("\n");
}

// A real watchdog gives no warning, and neither does this one: nothing freezes the trace.
void feed_watchdog() { board::start_timer(10'000'000, board::reset); }

volatile bool sensor_ready;

void read_sensor(int32_t reading) {
  FLATRING_SPAN(trace, "read_sensor", reading);
  sensor_ready = reading != 200;
  while (!sensor_ready) {
  }
}

}  // namespace

int main() {
  print_line("booting");
  const flatring::bytes_view earlier = flatring::surviving_trace(memory);
  if (earlier.size != 0) {
    flatring::text_sink console(print_line);
    console(earlier.data, earlier.size);
    console.close();
  }
  trace.attach(memory, board::clock_hz);
  trace.set_build_id(board::build_id().data, board::build_id().size);
  if (earlier.size != 0) return 0;  // real firmware would go on

  for (int32_t reading = 0;; ++reading) {
    feed_watchdog();
    read_sensor(reading);
  }
}
