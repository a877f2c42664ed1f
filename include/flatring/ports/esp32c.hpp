// SPDX-License-Identifier: MIT
//
// The port for the ESP32-C2, C3, C6, H2 and H21. They have no mcycle, and count cycles in CSRs of
// Espressif's own.
//
// Context: machine mode. No emulator here has these CSRs, so only the instructions are checked.
#pragma once

#include <stdint.h>

#include "riscv.hpp"

namespace flatring::ports {

// Core cycles, 32 bits.
struct esp32c : riscv_lock {
  static uint32_t now() noexcept {
    uint32_t cycles;
    // csrr cycles, mpccr
    __asm__ volatile(".insn i 0x73, 2, %0, x0, 0x7E2" : "=r"(cycles));
    return cycles;
  }

  // ESP-IDF's start-up has done this already.
  static void start() noexcept {
    // csrwi mpcer, 1 counts cycles; csrwi mpcmr, 1 counts on through each wrap.
    __asm__ volatile(".insn i 0x73, 5, x0, x1, 0x7E0\n .insn i 0x73, 5, x0, x1, 0x7E1");
  }
};

}  // namespace flatring::ports
