// SPDX-License-Identifier: MIT
//
// Each way of the release to get a trace off the board, each kind of sink, and a port with every
// optional member: its counter has 24 bits, counts down, and wraps in each trace.
#include "support.hpp"

namespace {

using flatring::etdump_mode;

int cleanings = 0;

struct narrow_port : manual_port {
  static constexpr unsigned counter_bits = 24;
  static constexpr bool counts_down = true;
  static uint32_t now() { return ~static_cast<uint32_t>(ticks) & 0xFFFFFF; }
  static void clean_cache(const void* /*data*/, size_t /*size*/) { ++cleanings; }
};

struct config : flatring::default_config {
  using port = narrow_port;
  static constexpr size_t tensor_bytes = 64;
};

uint8_t memory[flatring::storage_bytes<config> + 1];
flatring::tracer<config> trace;

void record() {
  ticks = 1000;
  REQUIRE(trace.attach(memory + 1, sizeof memory - 1, 16'000'000) == flatring::status::ok);
  trace.begin_run("Execute");
  trace.log_allocation(trace.add_allocator("arena"), 8);
  for (int16_t layer = 0; layer != 5; ++layer) {
    FLATRING_SPAN(trace, "layer", layer);
    ticks += 5'000'000;
    trace.tick();
    trace.log_tensor(layer, flatring::tensor(&layer));
  }
}

bool fail(const uint8_t* /*bytes*/, size_t /*size*/) { return false; }

void write_dumps() {
  record();
  REQUIRE(!flatring::write_etdump(trace, fail).ok());
  const flatring::etdump_result result = flatring::write_etdump(trace, to_file("bare.etdp"));
  REQUIRE(result.ok() && result.dump_bytes > 0 && result.tensor_bytes >= 10);
  REQUIRE(result.withheld_events == 1 && result.null_values == 0 && result.renamed_runs == 0);
  record();
  REQUIRE(flatring::write_etdump(trace, to_file("exact.etdp"), etdump_mode::exact).ok());
  record();
  REQUIRE(flatring::write_etdump(trace, to_file("one_uart.etdp"), to_file("one_uart.etdp")).ok());
  record();
  const auto mode = etdump_mode::inspector;
  REQUIRE(flatring::write_etdump(trace, to_file("pair.etdp"), to_file("pair.bin"), mode).ok());
}

void write_to_buffers() {
  static uint8_t buffer[8192];
  record();
  flatring::snapshot<config> held(trace);
  flatring::etdump_writer<config> writer(held, etdump_mode::exact);
  REQUIRE(!writer.write(buffer, writer.dump_bytes() - 1).ok());
  REQUIRE(writer.write(buffer, sizeof buffer).ok());
  to_file("buffer.etdp")(buffer, writer.dump_bytes());
  REQUIRE(writer.write_tensors(buffer, sizeof buffer).ok());
  to_file("buffer.bin")(buffer, writer.tensor_bytes());
  REQUIRE(held.consume());
}

template <class Sink>
void stream_to(Sink&& sink) {
  record();
  flatring::stream<config> stream;
  stream.flush();
  REQUIRE(!stream.drain(trace, fail) && stream.drain(trace, sink));
}

void stream_by_dma() {
  record();
  flatring::stream<config> stream;
  stream.flush();
  for (auto next = stream.peek(trace); next.size != 0; next = stream.peek(trace)) {
    to_file("dma.stream")(next.data, next.size);
    stream.advance(next.size);
  }
}

void print_line(const char* line) {
  to_file("lines.log")(line, __builtin_strlen(line));
  to_file("lines.log")("\n", 1);
}

void send_after_a_reset() {
  static flatring::storage<config> after_power_on;
  REQUIRE(flatring::surviving_trace(after_power_on).size == 0);
  record();
  trace.freeze();
  const flatring::bytes_view earlier = flatring::surviving_trace(memory + 1, sizeof memory - 1);
  to_file("survivor.ram")(earlier.data, earlier.size);
}

}  // namespace

int main() {
  write_dumps();
  write_to_buffers();
  stream_to([](const uint8_t* bytes, size_t /*size*/) {
    to_file("bytewise.stream")(bytes, 1);
    return 1;
  });
  stream_by_dma();
  flatring::text_sink console(print_line, 7);
  stream_to(console);
  console.flush();
  console.close();
  send_after_a_reset();
  REQUIRE(cleanings > 0);
}
