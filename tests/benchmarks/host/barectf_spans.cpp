// SPDX-License-Identifier: MIT
//
// barectf_spans COUNT FILE writes a CTF stream with the tracer that barectf generates.
// Its packets are large, which is the best case for babeltrace2.
#include <cstdio>
#include <cstdlib>

#include "barectf.h"
#include "span_sequence.hpp"

namespace {

alignas(8) uint8_t packet[65536];
barectf_default_ctx context;

uint32_t read_clock(void* /*file*/) { return bench::counting_port::now(); }
int is_full(void* /*file*/) { return 0; }
void open_packet(void* /*file*/) { barectf_default_open_packet(&context); }
void close_packet(void* file) {
  barectf_default_close_packet(&context);
  if (std::fwrite(packet, sizeof packet, 1, static_cast<std::FILE*>(file)) != 1) std::abort();
}

}  // namespace

int main(int count, char** arguments) {
  std::FILE* file = count == 3 ? std::fopen(arguments[2], "wb") : nullptr;
  if (file == nullptr) return 2;
  barectf_init(&context, packet, sizeof packet, {read_clock, is_full, open_packet, close_packet},
               file);
  open_packet(file);
  bench::each_span(std::strtoul(arguments[1], nullptr, 10),
                   [](uint32_t name, uint32_t instruction, auto work) {
                     const uint32_t start = bench::counting_port::now();
                     work();
                     barectf_default_trace_span(&context, name, instruction, start);
                   });
  if (barectf_packet_is_open(&context) != 0) close_packet(file);
  return std::fclose(file) == 0 ? 0 : 1;
}
