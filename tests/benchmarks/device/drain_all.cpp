// SPDX-License-Identifier: MIT
//
// Takes each path of a stream once: for its flash size, and for the time that it masks interrupts.
#include "measure.hpp"

namespace {

struct config : bench::config {
  static constexpr size_t event_bytes = 4096;
#ifdef PACKED
  static constexpr size_t stream_sites = 64;
#endif
#ifdef EVERY_FEATURE
  static constexpr size_t tensor_bytes = 2048;
  static constexpr size_t max_open_spans = 20;
#endif
};

flatring::storage<config> memory;
flatring::tracer<config> trace;

}  // namespace

int main() {
  trace.attach(memory, board::clock_hz);
  const board::file capture("drain_all.bin");
  for (int32_t index = 0; index != 70; ++index) {
    FLATRING_SPAN(trace, "span", index);
  }
#ifdef EVERY_FEATURE
  static const int8_t elements[1024] = {};
  trace.log_tensor(0, flatring::tensor(elements, {1024}));
  trace.begin_span("copied");
#endif
#ifndef WITHOUT_STREAM
  static flatring::stream<config> stream;
  stream.flush();
  stream.drain(trace, capture);
#endif
  return 0;
}
