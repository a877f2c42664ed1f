// SPDX-License-Identifier: MIT
//
// Streams a long trace, packed, over the UART through a 1 KiB ring, while a timer interrupt logs
// too. On the host: flatring listen /dev/ttyACM0 --baud 115200 -o stream.bin
#include <flatring/flatring.hpp>

#include "board.hpp"

namespace {

struct config : flatring::default_config {
  using port = board::port;
  static constexpr size_t event_bytes = 1024;
  static constexpr size_t tensor_bytes = 128;
  static constexpr size_t max_names = 0;      // literal names reach the host without the table
  static constexpr size_t stream_sites = 16;  // packs the events, to a quarter of the bytes
};

flatring::storage<config> memory;
flatring::tracer<config> trace;
flatring::stream<config> uart_stream;

constexpr int32_t block_count = 500;
constexpr int32_t block_samples = 32;
int16_t samples[block_samples];

void on_tick() { FLATRING_INTERRUPT(trace, "tick", 15); }

void acquire() {
  FLATRING_SPAN(trace, "acquire");
  static uint32_t noise = 1;
  for (int16_t& sample : samples) {
    noise = noise * 1664525 + 1013904223;
    sample = static_cast<int16_t>(noise >> 20);
  }
}

void smooth(int32_t pass) {
  FLATRING_SPAN(trace, "smooth", pass);
  for (int32_t index = 1; index != block_samples; ++index) {
    samples[index] = static_cast<int16_t>((samples[index - 1] + samples[index]) / 2);
  }
}

void process_block(int32_t block) {
  trace.begin_run(FLATRING_NAME("Block"));
  FLATRING_SPAN(trace, "process");
  acquire();
  for (int32_t pass = 0; pass != 4; ++pass) smooth(pass);
  if (block % 100 == 0) trace.log_tensor(3, flatring::tensor(samples, {block_samples}));
}

// The idle time between two blocks. drain() never waits: it returns when the UART is busy.
void idle() {
  while (!uart_stream.drain(trace, board::uart_try_write)) {
  }
}

}  // namespace

int main() {
  trace.attach(memory, board::clock_hz);
  trace.set_build_id(board::build_id().data, board::build_id().size);
  board::start_timer(2'000'000, on_tick);
  for (int32_t block = 0; block != block_count; ++block) {
    process_block(block);
    idle();
  }
  board::stop_timer();
  uart_stream.flush();
  idle();
  return 0;
}
