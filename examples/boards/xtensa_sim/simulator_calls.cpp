// SPDX-License-Identifier: MIT
//
// The entry point, files and exit of an Xtensa simulator, which serves the SIMCALL instruction.
#include "../common/platform.hpp"

__asm__(R"(
  .pushsection .text.board_entry, "ax"
  .literal_position
  .global board_entry
  .align 4
board_entry:
  movi a1, board_stack_top
  call0 board_start
  .popsection
)");

namespace board {
namespace {

enum operation : intptr_t { sys_exit = 1, sys_write = 4, sys_open = 5, sys_close = 6 };

intptr_t call(operation code, intptr_t first, intptr_t second = 0, intptr_t third = 0) {
  register intptr_t result __asm__("a2") = code;
  register intptr_t a3 __asm__("a3") = first;
  register intptr_t a4 __asm__("a4") = second;
  register intptr_t a5 __asm__("a5") = third;
  __asm__ volatile("simcall" : "+r"(result), "+r"(a3) : "r"(a4), "r"(a5) : "memory");
  return result;
}

}  // namespace

intptr_t platform::console() { return 1; }

intptr_t platform::create(const char* name) {
  constexpr intptr_t write_create_truncate = 01101;  // as the emulator's host, Linux, numbers them
  return call(sys_open, reinterpret_cast<intptr_t>(name), write_create_truncate, 0644);
}

bool platform::write(intptr_t handle, const void* data, size_t size) {
  const auto length = static_cast<intptr_t>(size);
  return call(sys_write, handle, reinterpret_cast<intptr_t>(data), length) == length;
}

void platform::close(intptr_t handle) { call(sys_close, handle); }

void exit(int code) {
  for (;;) call(sys_exit, code);
}

}  // namespace board

// The loader has put the data in place and cleared the rest.
void board_start() { board::platform::run_program(); }
