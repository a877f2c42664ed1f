// SPDX-License-Identifier: MIT
//
// The vector table, semihosting and reset of every Cortex-M board.
#include "platform.hpp"

extern "C" {

extern uint32_t board_stack_top[];

// Both pass on the return address, the seventh word that the processor stacked.
[[gnu::naked]] void board_timer_entry() noexcept {
  __asm__("ldr r0, [sp, #24]\n ldr r1, =board_timer_interrupt\n bx r1\n .ltorg");
}
[[gnu::naked]] void board_fault_entry() noexcept {
  __asm__("ldr r0, [sp, #24]\n ldr r1, =board_fault\n bx r1\n .ltorg");
}

// A firmware with a scheduler of its own defines these.
[[gnu::weak, gnu::alias("board_fault_entry")]] void board_pendsv() noexcept;
[[gnu::weak, gnu::alias("board_timer_entry")]] void board_systick() noexcept;
[[gnu::weak, gnu::alias("board_fault_entry")]] void board_interrupt_0() noexcept;

[[noreturn]] void board_entry() {
#ifdef __ARM_FP
  board::platform::device_register(0xE000ED88) = 0xF << 20;  // CPACR: allow the FPU and Helium
  __asm__ volatile("dsb\n isb" : : : "memory");
#endif
  board_start();
}

struct vector_table {
  const void* stack;
  board::handler reset;
  board::handler faults[6];  // NMI, HardFault, MemManage, BusFault, UsageFault, SecureFault
  board::handler unused[6];
  board::handler pendsv;
  board::handler systick;
  board::handler interrupt_0;
  board::handler other_interrupts[7];
  board::handler interrupt_8;  // the micro:bit's TIMER0
};

[[gnu::used, gnu::section(".vectors")]] static const vector_table vectors = {
    board_stack_top,
    board_entry,
    {board_fault_entry, board_fault_entry, board_fault_entry, board_fault_entry, board_fault_entry,
     board_fault_entry},
    {},
    board_pendsv,
    board_systick,
    board_interrupt_0,
    {},
    board_timer_entry};
}

uintptr_t board::platform::semihosting_call(uintptr_t operation, const void* arguments) {
  register uintptr_t result __asm__("r0") = operation;
  register const void* block __asm__("r1") = arguments;
  __asm__ volatile("bkpt 0xAB" : "+r"(result) : "r"(block) : "memory");
  return result;
}

void board::reset() {
  __asm__ volatile("dsb" : : : "memory");
  for (;;) platform::device_register(0xE000ED0C) = 0x05FA0004;  // AIRCR.SYSRESETREQ
}
