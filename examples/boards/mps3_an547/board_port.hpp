// SPDX-License-Identifier: MIT
//
// Arm's MPS3 with a Cortex-M55, in the secure state. QEMU has no PMU for it, so the clock is the
// low word of the system counter.
#pragma once

#include <flatring/ports/cortex_m.hpp>

namespace board {

struct port : flatring::ports::cortex_m_lock {
  static uint32_t now() noexcept { return *reinterpret_cast<volatile uint32_t*>(0x58101000); }

  static void start() noexcept { *reinterpret_cast<volatile uint32_t*>(0x58100000) = 1; }
};

inline constexpr uint32_t clock_hz = 32'000'000;
inline constexpr bool has_interrupts = true;
inline constexpr uintptr_t uart_address = 0x59303000;

}  // namespace board
