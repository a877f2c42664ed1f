// SPDX-License-Identifier: MIT
//
// platform.h on the examples' boards, whose support code is C++. Yours would be C.
#include "platform.h"

#include "board.hpp"

namespace {
const board::file* tensor_file = nullptr;
}

extern "C" int firmware_main();

uint32_t platform_clock_hz() { return board::clock_hz; }

void platform_start_timer(uint32_t period_ns, void (*handler)()) {
  if (board::has_interrupts) board::start_timer(period_ns, handler);
}

int platform_uart_write(void* /*context*/, const void* data, size_t size) {
  board::uart_write(data, size);
  return 0;
}

int platform_file_write(void* /*context*/, const void* data, size_t size) {
  (*tensor_file)(data, size);
  return 0;
}

int main() {
  const board::file tensors("trace.bin");
  tensor_file = &tensors;
  const int code = firmware_main();
  tensor_file = nullptr;
  return code;
}
