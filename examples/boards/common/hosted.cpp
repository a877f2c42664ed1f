// SPDX-License-Identifier: MIT
//
// Stand-ins for the devices that a process lacks:
// on the host, and on Hexagon and Xtensa under QEMU.
#include "platform.hpp"

namespace board {

size_t uart_try_write(const void* data, size_t size) {
  static intptr_t handle = -1;
  if (handle < 0) handle = platform::create("uart.bin");
  if (!platform::write(handle, data, size)) exit(1);
  return size;
}

void uart_write(const void* data, size_t size) { uart_try_write(data, size); }

bytes build_id() { return {nullptr, 0}; }
void start_timer(uint32_t /*period_ns*/, handler /*on_tick*/) {}
void stop_timer() {}
void on_fault(handler /*on_fault*/) {}
uintptr_t interrupted_address() { return 0; }
void reset() { exit(1); }

}  // namespace board
