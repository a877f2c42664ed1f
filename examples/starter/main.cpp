// SPDX-License-Identifier: MIT
//
// The least that traces: three spans, sent through the UART as an ETDump.
#include <flatring/etdump.hpp>
#include <flatring/flatring.hpp>

#include "board.hpp"

struct config : flatring::default_config {
  using port = board::port;  // on your part, for example flatring::ports::cortex_m_dwt
};
flatring::storage<config> memory;
flatring::tracer<config> trace;

int main() {
  trace.attach(memory, board::clock_hz);
  trace.begin_run("Execute");
  for (int step = 0; step < 3; ++step) {
    FLATRING_SPAN(trace, "greet", step);
    board::print("hello\n");
  }
  return flatring::write_etdump(trace, board::uart_write).ok() ? 0 : 1;
}
