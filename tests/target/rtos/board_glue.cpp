// SPDX-License-Identifier: MIT
//
// The tracer of the RTOS firmware, and its board for C.
#include <flatring/adapters/rtos.hpp>

#include "board.hpp"
#include "kernel.h"

#if defined(__riscv)
using port = flatring::ports::riscv;
#elif defined(__ARM_ARCH_6M__)
using port = flatring::ports::cortex_m_shared_systick<>;
#else
using port = flatring::ports::cortex_m_shared_systick<flatring::ports::cortex_m_basepri_lock<0x80>>;
#endif

flatring::tracer<flatring::rtos_config<port>> trace;
#define FLATRING_C_TRACER trace
#include <flatring/adapters/c_functions.hpp>

const uint32_t tracer_hz = board::clock_hz;
#ifdef __riscv
const uint32_t true_hz = 10'000'000;
#else
const uint32_t true_hz = board::clock_hz;
#endif

void print_figure(const char* group, const char* name, uint32_t value) {
  board::print(group);
  board::print(" ");
  board::print(name);
  board::print(" ");
  board::print_number(value);
  board::print("\n");
}

// QEMU's UART takes any number of bytes at once. This one sends 115200 baud from a small buffer,
// and four times that where the tick is traced.
size_t paced_uart(void* /*context*/, const void* data, size_t size) {
  const uint32_t byte_time = true_hz / (tick_is_traced ? 46'080 : 11'520);
  const uint32_t buffer_bytes = tick_is_traced ? 512 : 128;
  static uint32_t empty_at;
  const uint32_t now = true_time();
  if (static_cast<int32_t>(empty_at - now) < 0) empty_at = now;
  size_t taken = 0;
  for (; taken != size && empty_at - now < buffer_bytes * byte_time; ++taken) empty_at += byte_time;
  board::uart_write(data, taken);
  return taken;
}

void end_program() { board::exit(0); }
