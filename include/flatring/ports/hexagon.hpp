// SPDX-License-Identifier: MIT
//
// The port for Qualcomm Hexagon (V60 and up): the user-mode cycle counter.
//
// Context: one thread for each tracer. User code on Hexagon neither handles interrupts nor can
// mask them, so the lock only orders the compiler's stores. Threads that share a tracer need a
// port whose lock is the RTOS's mutex.
#pragma once

#include <stdint.h>

namespace flatring::ports {

// Processor cycles, 64 bits. They read as 0 unless the system lets user code count (SSR.CE).
struct hexagon {
  static uint64_t now() noexcept {
    uint64_t cycles;
    __asm__ volatile("%0 = upcycle" : "=r"(cycles));
    return cycles;
  }
  static uint32_t lock() noexcept {
    __asm__ volatile("" : : : "memory");
    return 0;
  }
  static void unlock(uint32_t /*state*/) noexcept { __asm__ volatile("" : : : "memory"); }
};

}  // namespace flatring::ports
