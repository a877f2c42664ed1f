// SPDX-License-Identifier: MIT
//
// What the files of one board call in each other. Programs use board.hpp only.
#pragma once

#include "board.hpp"

namespace board::platform {

// Files of the machine that runs the emulator. create() returns a negative number on failure.
intptr_t console();
intptr_t create(const char* name);
bool write(intptr_t handle, const void* data, size_t size);
void close(intptr_t handle);

size_t length(const char* text);

// Every board but the host: runs the static constructors and main(), then exits.
[[noreturn]] void run_program();

// Bare-metal boards only.

inline volatile uint32_t& device_register(uintptr_t address) {
  return *reinterpret_cast<volatile uint32_t*>(address);
}

void start_devices();
bool uart_try_put(uint8_t byte);
uintptr_t semihosting_call(uintptr_t operation, const void* arguments);

// start_timer() without the handler, and the part of the interrupt that clears its cause.
void start_timer_hardware(uint32_t period_ns);
void acknowledge_timer();

}  // namespace board::platform

// Entered from each architecture's assembly.
extern "C" {
[[noreturn]] void board_start();
void board_timer_interrupt(uintptr_t address);
[[noreturn]] void board_fault(uintptr_t address);
}
