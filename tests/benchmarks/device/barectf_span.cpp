// SPDX-License-Identifier: MIT
//
// The same span through the tracer that barectf generates: interrupt-safe, in a 32 KiB ring of
// 512-byte packets that overwrites.
#include "barectf.h"
#include "measure.hpp"

namespace {

constexpr uint32_t packet_bytes = 512;
constexpr uint32_t packet_count = 64;
alignas(8) uint8_t packets[packet_count][packet_bytes];
uint32_t packets_closed;
barectf_default_ctx context;

uint32_t read_clock(void* /*data*/) {
  return flatring::detail::counts_down_of<board::port> ? ~board::port::now() : board::port::now();
}
int is_full(void* /*data*/) { return 0; }
void open_packet(void* /*data*/) { barectf_default_open_packet(&context); }
void close_packet(void* /*data*/) {
  barectf_default_close_packet(&context);
  barectf_packet_set_buf(&context, packets[++packets_closed % packet_count], packet_bytes);
}

}  // namespace

int main() {
  barectf_init(&context, packets[0], packet_bytes, {read_clock, is_full, open_packet, close_packet},
               nullptr);
  open_packet(nullptr);
  bench::report_mean("barectf_span_insns", [](int32_t id) {
    const uint32_t start = read_clock(nullptr);
    const auto mask = board::port::lock();
    barectf_default_trace_span(&context, 1, static_cast<uint32_t>(id), start);
    board::port::unlock(mask);
  });
  if (barectf_packet_is_open(&context) != 0) close_packet(nullptr);
  const board::file stream("ctf/stream");
  for (uint32_t age = 0; age != packet_count; ++age)
    stream(packets[(packets_closed + age) % packet_count], packet_bytes);
  return 0;
}
