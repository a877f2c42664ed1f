// SPDX-License-Identifier: MIT
//
// Files and exit through semihosting, which Arm and RISC-V define alike. On real hardware these
// calls need a debug probe that serves them.
#include "platform.hpp"

namespace board {
namespace {

enum operation : uintptr_t { sys_open = 1, sys_close = 2, sys_write = 5, sys_exit_extended = 0x20 };

uintptr_t call(operation code, uintptr_t first, uintptr_t second = 0, uintptr_t third = 0) {
  const uintptr_t arguments[] = {first, second, third};
  return platform::semihosting_call(code, arguments);
}

}  // namespace

intptr_t platform::create(const char* name) {
  constexpr uintptr_t write_binary = 5;
  return static_cast<intptr_t>(
      call(sys_open, reinterpret_cast<uintptr_t>(name), write_binary, length(name)));
}

intptr_t platform::console() {
  static intptr_t handle = -1;
  if (handle < 0) handle = create(":tt");
  return handle;
}

bool platform::write(intptr_t handle, const void* data, size_t size) {
  const uintptr_t left_over =
      call(sys_write, static_cast<uintptr_t>(handle), reinterpret_cast<uintptr_t>(data), size);
  return left_over == 0;
}

void platform::close(intptr_t handle) { call(sys_close, static_cast<uintptr_t>(handle)); }

void exit(int code) {
  constexpr uintptr_t application_exit = 0x20026;
  for (;;) call(sys_exit_extended, application_exit, static_cast<uintptr_t>(code));
}

}  // namespace board
