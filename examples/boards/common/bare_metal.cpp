// SPDX-License-Identifier: MIT
//
// Start-up, handlers and the UART loop of the boards that have no operating system.
#include "platform.hpp"

// From sections.ld.
extern "C" {
extern uint32_t board_data_image[], board_data_start[], board_data_end[];
extern uint32_t board_bss_start[], board_bss_end[];
extern const uint32_t board_build_id_note[];
}

namespace board {
namespace {

volatile handler timer_handler;
volatile handler fault_handler;
volatile uintptr_t last_interrupted_address;

}  // namespace

size_t uart_try_write(const void* data, size_t size) {
  size_t taken = 0;
  while (taken < size && platform::uart_try_put(static_cast<const uint8_t*>(data)[taken])) ++taken;
  return taken;
}

void uart_write(const void* data, size_t size) {
  for (size_t sent = 0; sent < size;) {
    sent += uart_try_write(static_cast<const uint8_t*>(data) + sent, size - sent);
  }
}

// The note is name size, id size, type, "GNU", then the id.
bytes build_id() {
  return {reinterpret_cast<const uint8_t*>(&board_build_id_note[4]), board_build_id_note[1]};
}

void start_timer(uint32_t period_ns, handler on_tick) {
  stop_timer();
  timer_handler = on_tick;
  platform::start_timer_hardware(period_ns);
}

void on_fault(handler on_fault) { fault_handler = on_fault; }

uintptr_t interrupted_address() { return last_interrupted_address; }

}  // namespace board

void board_start() {
  const uint32_t* image = board_data_image;
  for (uint32_t* word = board_data_start; word != board_data_end; ++word) *word = *image++;
  for (uint32_t* word = board_bss_start; word != board_bss_end; ++word) *word = 0;
  board::platform::start_devices();
  board::platform::run_program();
}

void board_timer_interrupt(uintptr_t address) {
  board::platform::acknowledge_timer();
  board::last_interrupted_address = address;
  board::timer_handler();
}

void board_fault(uintptr_t address) {
  board::last_interrupted_address = address;
  if (board::fault_handler != nullptr) {
    board::fault_handler();
  } else {
    board::print("fault at address ");
    board::print_number(address);
    board::print("\n");
  }
  board::exit(board::fault_exit_code);
}
