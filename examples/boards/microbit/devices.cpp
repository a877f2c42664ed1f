// SPDX-License-Identifier: MIT
//
// The nRF51's UART0 and TIMER0.
#include "../common/platform.hpp"

namespace board {
namespace {

constexpr uintptr_t uart_start_sending = 0x40002008;
constexpr uintptr_t uart_ready = 0x4000211C;
constexpr uintptr_t uart_enable = 0x40002500;
constexpr uintptr_t uart_data = 0x4000251C;

constexpr uintptr_t timer_start = 0x40008000;
constexpr uintptr_t timer_stop = 0x40008004;
constexpr uintptr_t timer_clear = 0x4000800C;
constexpr uintptr_t timer_matched = 0x40008140;
constexpr uintptr_t timer_shortcuts = 0x40008200;
constexpr uintptr_t timer_interrupt_enable = 0x40008304;
constexpr uintptr_t timer_width = 0x40008508;
constexpr uintptr_t timer_prescaler = 0x40008510;
constexpr uintptr_t timer_compare = 0x40008540;
constexpr uint32_t timer_interrupt_bit = 1 << 8;

bool uart_has_sent;

}  // namespace

void platform::start_devices() {
  if (!port::start()) exit(1);
  device_register(uart_enable) = 4;
  device_register(uart_start_sending) = 1;
  device_register(timer_width) = 3;  // 32 bits
  device_register(timer_prescaler) = 0;
  device_register(timer_shortcuts) = 1;  // a match clears the counter
  device_register(timer_interrupt_enable) = 1 << 16;
  device_register(0xE000E100) = timer_interrupt_bit;  // NVIC_ISER
}

bool platform::uart_try_put(uint8_t byte) {
  if (uart_has_sent && device_register(uart_ready) == 0) return false;
  device_register(uart_ready) = 0;
  device_register(uart_data) = byte;
  uart_has_sent = true;
  return true;
}

void platform::start_timer_hardware(uint32_t period_ns) {
  const uint32_t ticks = period_ns * 2 / 125;  // 62.5 ns each
  device_register(timer_clear) = 1;
  device_register(timer_compare) = ticks > 0 ? ticks : 1;
  device_register(timer_start) = 1;
}

void platform::acknowledge_timer() { device_register(timer_matched) = 0; }

void stop_timer() {
  platform::device_register(timer_stop) = 1;
  platform::acknowledge_timer();
  platform::device_register(0xE000E280) = timer_interrupt_bit;  // NVIC_ICPR
}

}  // namespace board
