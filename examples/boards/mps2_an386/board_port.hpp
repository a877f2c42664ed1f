// SPDX-License-Identifier: MIT
//
// Arm's MPS2 with a Cortex-M4. QEMU has no DWT cycle counter, so the clock is the board's timer 0.
#pragma once

#include <flatring/ports/cortex_m.hpp>

namespace board {

struct port : flatring::ports::cortex_m_lock {
  static constexpr bool counts_down = true;

  static uint32_t now() noexcept { return *reinterpret_cast<volatile uint32_t*>(0x40000004); }

  static void start() noexcept {
    *reinterpret_cast<volatile uint32_t*>(0x40000008) = UINT32_MAX;  // the reload value
    *reinterpret_cast<volatile uint32_t*>(0x40000000) = 1;           // enable
  }
};

inline constexpr uint32_t clock_hz = 25'000'000;
inline constexpr bool has_interrupts = true;
inline constexpr uintptr_t uart_address = 0x40004000;

}  // namespace board
