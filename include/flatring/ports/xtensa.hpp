// SPDX-License-Identifier: MIT
//
// The port for Xtensa: HiFi DSPs, the ESP32 and its S series, and the ESP8266.
//
// Context: ring 0 of one core that has the timer and interrupt options.
#pragma once

#include <stdint.h>

namespace flatring::ports {

// The lock alone, as a base for a port on a board's own timer. It holds off the interrupts up to
// `Level`; those above it must not log. It nests, but a handler above `Level` would lower its own.
template <unsigned Level = 15>
struct xtensa_lock {
  static_assert(Level >= 1 && Level <= 15, "flatring: an interrupt level is from 1 to 15");

  static uint32_t lock() noexcept {
    uint32_t state;
    __asm__ volatile("rsil %0, %1" : "=a"(state) : "i"(Level) : "memory");
    return state;
  }
  static void unlock(uint32_t state) noexcept {
    __asm__ volatile("wsr %0, ps\n rsync" : : "a"(state) : "memory");
  }
};

// Core cycles, 32 bits. The counter always runs.
struct xtensa : xtensa_lock<> {
  static uint32_t now() noexcept {
    uint32_t cycles;
    __asm__ volatile("rsr %0, ccount" : "=a"(cycles));
    return cycles;
  }
};

}  // namespace flatring::ports
