// SPDX-License-Identifier: MIT
//
// The least RAM that traces: a ring of two pages, with literal names only.
#include "measure.hpp"

struct config : bench::config {
  static constexpr size_t event_bytes = 256;
  static constexpr size_t max_names = 0;
};

flatring::storage<config> memory;
flatring::tracer<config> trace;

int main() {
  trace.attach(memory, board::clock_hz);
  for (int32_t index = 0; index != 1000; ++index) {
    FLATRING_SPAN(trace, "span", index);
  }
  bench::report("least_ram_bytes", sizeof memory + sizeof trace);
  const board::file dump("least.etdp");
  return flatring::write_etdump(trace, dump).ok() ? 0 : 1;
}
