// SPDX-License-Identifier: MIT
//
// Saves its tracer's memory without freezing it, so that the names are only in the ELF file.
#include <flatring/flatring.hpp>

#include "board.hpp"

namespace {

struct config : flatring::default_config {
  using port = board::port;
  static constexpr size_t event_bytes = 1024;
};

flatring::storage<config> memory;
flatring::tracer<config> trace;

}  // namespace

int main() {
  trace.attach(memory, board::clock_hz);
  trace.set_build_id(board::build_id().data, board::build_id().size);
  trace.begin_run(FLATRING_NAME("Execute"));
  {
    FLATRING_SPAN(trace, "outer");
    FLATRING_SPAN(trace, "inner", 7);
  }
  const board::file image("running.ram");
  image(&memory, sizeof memory);
  return 0;
}
