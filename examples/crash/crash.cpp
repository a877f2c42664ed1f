// SPDX-License-Identifier: MIT
//
// A flight recorder: the ring keeps the latest events, and a bug ends in a HardFault.
// In gdb:      dump binary memory crash.ram &board_ram_start &board_ram_end
// On the host: flatring summary crash.ram
#include <flatring/flatring.hpp>

#include "board.hpp"

namespace {

struct config : flatring::default_config {
  using port = board::port;
  static constexpr size_t event_bytes = 2048;
  static constexpr size_t max_open_spans = 4;
};

flatring::storage<config> memory;
flatring::tracer<config> trace;

volatile uint32_t checksum;
void add(uint32_t word) { checksum = checksum + word; }

// Nobody has filled in the last entry, and calling it faults.
void (*volatile handlers[])(uint32_t) = {add, add, add, nullptr};

void parse(int32_t packet) {
  FLATRING_SPAN(trace, "parse", packet);
  for (uint32_t word = 0; word != 50; ++word) add(word);
}

void dispatch(int32_t packet) {
  FLATRING_SPAN(trace, "dispatch", packet);
  handlers[packet / 100](static_cast<uint32_t>(packet));
}

// Without this the memory still decodes, but its names need --elf.
void on_fault() { trace.freeze(); }

}  // namespace

int main() {
  trace.attach(memory, board::clock_hz);
  trace.set_build_id(board::build_id().data, board::build_id().size);
  board::on_fault(on_fault);
  for (int32_t packet = 0; packet != 400; ++packet) {
    FLATRING_SPAN(trace, "handle_packet", packet);
    parse(packet);
    dispatch(packet);
  }
  return 0;
}
