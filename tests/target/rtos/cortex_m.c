/* SPDX-License-Identifier: MIT
 *
 * The kernel on a Cortex-M0 or M4. SysTick is the tick, and PendSV switches. Everything runs on the
 * main stack pointer, so a handler uses the stack of the task that it interrupts.
 */
#include "kernel.h"

#define REGISTER(address) (*(volatile uint32_t*)(address))

void board_systick(void) { kernel_tick(); }
void board_interrupt_0(void) { kernel_audio(); }

/* It saves r4 to r11 and the exception's return code, and r3 to keep the stack aligned. */
__attribute__((naked)) void board_pendsv(void) {
  __asm__(
      "push {r3-r7, lr}\n mov r0, r8\n mov r1, r9\n mov r2, r10\n mov r3, r11\n push {r0-r3}\n"
      "mov r0, sp\n bl kernel_switch\n mov sp, r0\n"
      "pop {r0-r3}\n mov r8, r0\n mov r9, r1\n mov r10, r2\n mov r11, r3\n pop {r3-r7, pc}");
}

void* first_frame(StackType_t* top, void (*body)(void)) {
  top[-1] = 0x01000000;                      /* xPSR: Thumb */
  top[-2] = (uintptr_t)body & ~(uintptr_t)1; /* pc */
  top[-9] = 0xFFFFFFF9;                      /* return to thread mode */
  return top - 18;
}

void start_timers(void) {
  REGISTER(0xE000ED20) = 0xC0C00000; /* SHPR3: SysTick and PendSV are the least urgent */
  REGISTER(0xE000E400) = 0x80;       /* NVIC_IPR0 */
  REGISTER(0xE000E100) = 1;          /* NVIC_ISER */
  REGISTER(0xE000E014) = true_hz / configTICK_RATE_HZ - 1;
  REGISTER(0xE000E018) = 0;
  REGISTER(0xE000E010) = 7;
}

void request_switch(void) { REGISTER(0xE000ED04) = 1U << 28; /* ICSR.PENDSVSET */ }

void raise_audio_interrupt(void) {
  REGISTER(0xE000E200) = 1; /* NVIC_ISPR */
  __asm__ volatile("dsb\n isb" : : : "memory");
}

uint32_t mask_interrupts(void) {
  uint32_t before;
  __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(before) : : "memory");
  return before;
}

void restore_interrupts(uint32_t before) {
  __asm__ volatile("msr primask, %0\n isb" : : "r"(before) : "memory");
}

#ifdef __ARM_ARCH_6M__
/* The micro:bit's start-up has given SysTick to the tracer, and TIMER0 a period. */
__attribute__((constructor)) static void take_the_timers(void) {
  REGISTER(0xE000E010) = 0;
  REGISTER(0x40008200) = 0;          /* no shortcuts */
  REGISTER(0x40008308) = UINT32_MAX; /* no interrupts */
  REGISTER(0x40008000) = 1;
}

uint32_t true_time(void) {
  REGISTER(0x40008044) = 1; /* capture */
  return REGISTER(0x40008544);
}
#else
uint32_t true_time(void) { return ~REGISTER(0x40000004); }
#endif
