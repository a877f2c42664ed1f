// SPDX-License-Identifier: MIT
//
// What a firmware sends when its runtime was built without tracing: a dump with no events.
#include <flatring/etdump.hpp>
#include <flatring/flatring.hpp>

#include "board.hpp"

struct config : flatring::default_config {
  using port = board::port;
};
flatring::storage<config> memory;
flatring::tracer<config> trace;

int main() {
  trace.attach(memory, board::clock_hz);
  return flatring::write_etdump(trace, board::uart_write).ok() ? 0 : 1;
}
