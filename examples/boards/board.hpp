// SPDX-License-Identifier: MIT
//
// All that the examples need from a board. To run them on yours, implement this.
//
// The start-up code has set up memory, the clock and the UART, and has enabled interrupts, by the
// time main() runs. What main() returns becomes the emulator's exit code.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Defines board::port (a flatring port), board::clock_hz (its rate) and board::has_interrupts.
#include "board_port.hpp"

// Keeps an object's contents across reset().
#if defined(BOARD_HOST) || defined(BOARD_HEXAGON)
#define BOARD_NOINIT
#else
#define BOARD_NOINIT __attribute__((section(".noinit")))
#endif

namespace board {

// The console: the emulator's standard output, apart from the UART.
void print(const char* text);
void print_number(uint32_t number);

// Waits until the UART has taken every byte. A board without one writes the file uart.bin.
void uart_write(const void* data, size_t size);
// Never waits. Returns how many bytes the UART took.
size_t uart_try_write(const void* data, size_t size);

// A new file in the emulator's working directory, usable as a sink. Ends the program on failure.
class file {
 public:
  explicit file(const char* name);
  ~file();
  file(const file&) = delete;
  file& operator=(const file&) = delete;

  void operator()(const void* data, size_t size) const;

 private:
  intptr_t handle_;
};

struct bytes {
  const uint8_t* data;
  size_t size;
};

// The linker's GNU build id; empty on the host, Hexagon and Xtensa.
bytes build_id();

[[noreturn]] void exit(int code);

// The rest does nothing, or exits, on a board whose has_interrupts is false.

using handler = void (*)();

// Calls `on_tick` from an interrupt, every `period_ns` to the timer's resolution (100 ns or
// finer), for periods up to half a second. Either call may be made from the handler.
void start_timer(uint32_t period_ns, handler on_tick);
void stop_timer();

// Calls `on_fault` from the fault handler, then exits with fault_exit_code. To raise a fault, call
// __builtin_trap().
void on_fault(handler on_fault);
inline constexpr int fault_exit_code = 70;

// In a handler: the address of the instruction that was interrupted or that faulted.
uintptr_t interrupted_address();

// Resets the processor. RAM keeps its contents.
[[noreturn]] void reset();

}  // namespace board
