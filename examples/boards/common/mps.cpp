// SPDX-License-Identifier: MIT
//
// The devices that Arm's MPS2 and MPS3 boards share: a CMSDK UART, and SysTick as the timer.
#include "platform.hpp"

namespace board {
namespace {

constexpr uintptr_t uart_data = uart_address;
constexpr uintptr_t uart_state = uart_address + 4;
constexpr uintptr_t uart_control = uart_address + 8;
constexpr uintptr_t uart_divider = uart_address + 16;

constexpr uintptr_t systick_control = 0xE000E010;
constexpr uintptr_t systick_reload = 0xE000E014;
constexpr uintptr_t systick_value = 0xE000E018;

}  // namespace

void platform::start_devices() {
  port::start();
  device_register(uart_divider) = clock_hz / 115'200;
  device_register(uart_control) = 1;  // transmit
}

bool platform::uart_try_put(uint8_t byte) {
  if ((device_register(uart_state) & 1) != 0) return false;
  device_register(uart_data) = byte;
  return true;
}

void platform::start_timer_hardware(uint32_t period_ns) {
  const auto ticks = static_cast<uint32_t>(uint64_t{period_ns} * clock_hz / 1'000'000'000);
  device_register(systick_reload) = ticks > 1 ? ticks - 1 : 1;
  device_register(systick_value) = 0;
  device_register(systick_control) = 7;  // on, with its interrupt, from the processor's clock
}

void platform::acknowledge_timer() {}

void stop_timer() {
  platform::device_register(systick_control) = 4;
  platform::device_register(0xE000ED04) = 1 << 25;  // ICSR.PENDSTCLR
}

}  // namespace board
