// SPDX-License-Identifier: MIT
//
// The counterpart of barectf_span.cpp: set-up and one span, for instructions and flash at once.
#include "measure.hpp"

flatring::storage<bench::config> memory;
flatring::tracer<bench::config> trace;

int main() {
  trace.attach(memory, board::clock_hz);
  bench::report_mean("one_span_insns", [](int32_t id) { FLATRING_SPAN(trace, "conv2d", id); });
  bench::save("one_span_insns", memory);
  return 0;
}
