// SPDX-License-Identifier: MIT
//
// The entry point, trap handler, 16550 UART and machine timer of QEMU's virt board.
#include "../common/platform.hpp"

__asm__(R"(
  .pushsection .vectors, "ax"
  .global board_entry
board_entry:
  la sp, board_stack_top
  j board_start
  .popsection
)");

namespace board {
namespace {

constexpr uintptr_t uart_address = 0x10000000;
constexpr uintptr_t timer_compare = 0x02004000;
constexpr uintptr_t timer_value = 0x0200BFF8;
constexpr uint32_t timer_tick_ns = 100;
constexpr uint32_t timer_interrupt_bit = 1 << 7;

uint32_t period_ticks;

[[gnu::interrupt, gnu::aligned(4)]] void trap_entry() {
  int32_t cause;
  uintptr_t address;
  __asm__ volatile("csrr %0, mcause\n csrr %1, mepc" : "=r"(cause), "=r"(address));
  if (cause >= 0) board_fault(address);
  board_timer_interrupt(address);
}

uint64_t timer_now() {
  for (;;) {
    const uint32_t high = platform::device_register(timer_value + 4);
    const uint32_t low = platform::device_register(timer_value);
    if (high == platform::device_register(timer_value + 4)) return uint64_t{high} << 32 | low;
  }
}

}  // namespace

void platform::start_devices() {
  __asm__ volatile("csrw mtvec, %0\n csrw mie, zero\n csrsi mstatus, 8" : : "r"(trap_entry));
}

bool platform::uart_try_put(uint8_t byte) {
  auto* const registers = reinterpret_cast<volatile uint8_t*>(uart_address);
  if ((registers[5] & 0x20) == 0) return false;
  registers[0] = byte;
  return true;
}

void platform::start_timer_hardware(uint32_t period_ns) {
  period_ticks = period_ns / timer_tick_ns;
  acknowledge_timer();
  __asm__ volatile("csrs mie, %0" : : "r"(timer_interrupt_bit) : "memory");
}

void platform::acknowledge_timer() {
  const uint64_t next = timer_now() + period_ticks;
  device_register(timer_compare + 4) = UINT32_MAX;  // no match while the halves disagree
  device_register(timer_compare) = static_cast<uint32_t>(next);
  device_register(timer_compare + 4) = static_cast<uint32_t>(next >> 32);
}

void stop_timer() { __asm__ volatile("csrc mie, %0" : : "r"(timer_interrupt_bit) : "memory"); }

// The call is these three instructions, uncompressed and within one page.
uintptr_t platform::semihosting_call(uintptr_t operation, const void* arguments) {
  register uintptr_t result __asm__("a0") = operation;
  register const void* block __asm__("a1") = arguments;
  __asm__ volatile(
      ".balign 16\n .option push\n .option norvc\n"
      "slli zero, zero, 0x1F\n ebreak\n srai zero, zero, 7\n .option pop"
      : "+r"(result)
      : "r"(block)
      : "memory");
  return result;
}

void reset() {
  for (;;) platform::device_register(0x00100000) = 0x7777;  // the test device's reset command
}

}  // namespace board
