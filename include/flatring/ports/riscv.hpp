// SPDX-License-Identifier: MIT
//
// The port for RISC-V: the mcycle counter and the global interrupt enable.
//
// Context: machine mode on one hart. On a core that resets with its counters stopped, clear bit 0
// of mcountinhibit first. Some cores have no mcycle; for Espressif's, see esp32c.hpp.
// The CSR instructions are spelled with .insn so that they assemble
// whether or not -march names Zicsr.
#pragma once

#include <stdint.h>

namespace flatring::ports {

// The lock alone, as a base for a port on a board's own timer. It nests.
struct riscv_lock {
  static uint32_t lock() noexcept {
    uintptr_t status;
    // csrrci status, mstatus, 8
    __asm__ volatile(".insn i 0x73, 7, %0, x8, 0x300" : "=r"(status) : : "memory");
    return status & 8;
  }
  static void unlock(uint32_t enabled) noexcept {
    // csrs mstatus, enabled
    __asm__ volatile(".insn i 0x73, 2, x0, %0, 0x300" : : "r"(uintptr_t{enabled}) : "memory");
  }
};

// Core cycles: 32 bits on RV32, 64 on RV64.
struct riscv : riscv_lock {
  static auto now() noexcept {
#if UINTPTR_MAX > UINT32_MAX
    uint64_t cycles;
#else
    uint32_t cycles;
#endif
    // csrr cycles, mcycle (0xB00, as a signed 12-bit number)
    __asm__ volatile(".insn i 0x73, 2, %0, x0, -0x500" : "=r"(cycles));
    return cycles;
  }
};

}  // namespace flatring::ports
