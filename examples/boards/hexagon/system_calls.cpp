// SPDX-License-Identifier: MIT
//
// The entry point, files and clock of a Hexagon process, through Linux system calls.
#include "../common/platform.hpp"

namespace board {
namespace {

enum call_number : uintptr_t {
  sys_openat = 56,
  sys_close = 57,
  sys_write = 64,
  sys_exit = 93,
  sys_clock_gettime64 = 403,
};

intptr_t call(call_number number, intptr_t first, const void* second = nullptr, size_t third = 0,
              size_t fourth = 0) {
  register intptr_t r0 __asm__("r0") = first;
  register const void* r1 __asm__("r1") = second;
  register size_t r2 __asm__("r2") = third;
  register size_t r3 __asm__("r3") = fourth;
  register uintptr_t r6 __asm__("r6") = number;
  __asm__ volatile("trap0(#1)" : "+r"(r0) : "r"(r1), "r"(r2), "r"(r3), "r"(r6) : "memory");
  return r0;
}

}  // namespace

uint64_t port::now() noexcept {
  constexpr intptr_t monotonic = 1;
  uint64_t seconds_and_nanoseconds[2] = {};
  call(sys_clock_gettime64, monotonic, seconds_and_nanoseconds);
  return seconds_and_nanoseconds[0] * clock_hz + seconds_and_nanoseconds[1];
}

intptr_t platform::console() { return 1; }

intptr_t platform::create(const char* name) {
  constexpr intptr_t working_directory = -100;
  constexpr size_t write_create_truncate = 01101;
  return call(sys_openat, working_directory, name, write_create_truncate, 0644);
}

bool platform::write(intptr_t handle, const void* data, size_t size) {
  return call(sys_write, handle, data, size) == static_cast<intptr_t>(size);
}

void platform::close(intptr_t handle) { call(sys_close, handle); }

void exit(int code) {
  for (;;) call(sys_exit, code);
}

}  // namespace board

extern "C" [[noreturn]] void board_entry() { board::platform::run_program(); }
