// SPDX-License-Identifier: MIT
//
// Records behind a mock write-back cache. `outside` is the RAM that a probe or DMA sees: a line
// reaches it when the port cleans it, or at random, as an eviction would have it.
// Writes each state of the tracer there to cleaned.ram (no evictions) and evicted.ram, and what DMA
// would send to dma.bin.
#include <cstring>

#include "board.hpp"
#include "wrapping_workload.hpp"

namespace {

constexpr size_t line_bytes = 32;

struct cached_port : workload::port {
  static void clean_cache(const void* memory, size_t size) noexcept;
};

struct config : workload::small_config {
  using port = cached_port;
};

struct alignas(line_bytes) ram {
  flatring::storage<config> memory;
  flatring::stream<config> stream;
};
ram cached;
uint8_t outside[sizeof(ram)];
const board::file* seen = nullptr;
bool evicts = false;

size_t offset_of(const void* memory) {
  return static_cast<size_t>(static_cast<const uint8_t*>(memory) - cached.memory.bytes);
}

void write_back(size_t line) {
  const size_t offset = line * line_bytes;
  const uint8_t* const dirty = reinterpret_cast<const uint8_t*>(&cached) + offset;
  if (std::memcmp(outside + offset, dirty, line_bytes) == 0) return;
  std::memcpy(outside + offset, dirty, line_bytes);
  if (seen != nullptr) (*seen)(outside, sizeof cached.memory);
}

void cached_port::clean_cache(const void* memory, size_t size) noexcept {
  static uint32_t noise = 1;
  for (int count = evicts ? 8 : 0; count != 0; --count) {
    noise = noise * 1664525 + 1013904223;
    write_back((noise >> 16) % (sizeof outside / line_bytes));
  }
  const size_t offset = offset_of(memory);
  for (size_t line = offset / line_bytes; line * line_bytes < offset + size; ++line) {
    write_back(line);
  }
}

void record(flatring::tracer<config>& trace, const char* name) {
  const board::file states(name);
  workload::port::ticks = 0;
  trace.attach(cached.memory, 1000);
  seen = &states;
  workload::log_rounds(trace);
  seen = nullptr;
}

}  // namespace

int main() {
  static flatring::storage<workload::lossless_config> all;
  static flatring::tracer<workload::lossless_config> lossless;
  lossless.attach(all, 1000);
  workload::log_rounds(lossless);
  board::file("lossless.ram")(&all, sizeof all);

  flatring::tracer<config> first;
  record(first, "cleaned.ram");
  evicts = true;
  flatring::tracer<config> trace;
  record(trace, "evicted.ram");
  evicts = false;

  const board::file dma("dma.bin");
  cached.stream.flush();
  for (flatring::bytes_view part; (part = cached.stream.peek(trace)).size != 0;) {
    dma(outside + offset_of(part.data), part.size);
    cached.stream.advance(part.size);
  }
  return 0;
}
