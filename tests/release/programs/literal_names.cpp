// SPDX-License-Identifier: MIT
//
// Saves the RAM of a tracer that is not frozen, so that its literal name is only in the ELF file.
#include "support.hpp"

struct config : flatring::default_config {
  using port = manual_port;
};
flatring::storage<config> memory;
flatring::tracer<config> trace;

int main() {
  trace.attach(memory, 1000);
  {
    FLATRING_SPAN(trace, "add", 0);
    ticks += 10;
  }
  to_file("running.ram")(&memory, sizeof memory);
}
