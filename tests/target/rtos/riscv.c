/* SPDX-License-Identifier: MIT
 *
 * The kernel on RV32. The machine timer is the tick, and the software interrupt switches. Every
 * trap saves all registers on the task's stack, and may return on another's.
 */
#include "kernel.h"

#define REGISTER(address) (*(volatile uint32_t*)(address))
#define SOFTWARE_INTERRUPT REGISTER(0x02000000)
#define TIMER_COMPARE REGISTER(0x02004000)

#define EACH_REGISTER(operation)                                                                \
  ".irp "                                                                                       \
  "n,1,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" operation \
  " x\\n, 4*\\n(sp)\n .endr\n"

/* Handlers run on a stack of their own. */
__attribute__((used, aligned(16))) static StackType_t trap_stack[256];

__attribute__((used)) static void* on_trap(void* stack) {
  int32_t cause;
  __asm__ volatile("csrr %0, mcause" : "=r"(cause));
  if (cause >= 0) end_program();
  if ((cause & 15) == 7) {
    TIMER_COMPARE += true_hz / configTICK_RATE_HZ;
    if (kernel_tick()) kernel_audio();
  }
  SOFTWARE_INTERRUPT = 0;
  return kernel_switch(stack);
}

__attribute__((naked, aligned(4))) static void trap_entry(void) {
  __asm__("addi sp, sp, -128\n" EACH_REGISTER(
      "sw") "csrr t0, mepc\n sw t0, 0(sp)\n"
            "mv a0, sp\n la sp, trap_stack + 1024\n call on_trap\n mv sp, a0\n"
            "lw t0, 0(sp)\n csrw mepc, t0\n" EACH_REGISTER("lw") "addi sp, sp, 128\n mret");
}

void* first_frame(StackType_t* top, void (*body)(void)) {
  top[-32] = (uintptr_t)body;
  return top - 32;
}

/* The low words of the timer last for seven minutes. */
void start_timers(void) {
  TIMER_COMPARE = true_time() + true_hz / configTICK_RATE_HZ;
  REGISTER(0x02004004) = 0;
  __asm__ volatile("csrw mtvec, %0\n csrw mie, %1" : : "r"(trap_entry), "r"(1 << 7 | 1 << 3));
}

void request_switch(void) { SOFTWARE_INTERRUPT = 1; }

uint32_t mask_interrupts(void) {
  uint32_t before;
  __asm__ volatile("csrrci %0, mstatus, 8" : "=r"(before) : : "memory");
  return before & 8;
}

void restore_interrupts(uint32_t before) {
  __asm__ volatile("csrs mstatus, %0" : : "r"(before) : "memory");
}

uint32_t true_time(void) { return REGISTER(0x0200BFF8); }
