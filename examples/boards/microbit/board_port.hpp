// SPDX-License-Identifier: MIT
//
// The BBC micro:bit (Cortex-M0) as QEMU models it. QEMU adds a SysTick, which the real chip lacks.
#pragma once

#include <flatring/ports/cortex_m.hpp>

namespace board {

using port = flatring::ports::cortex_m_systick;
inline constexpr uint32_t clock_hz = 16'000'000;
inline constexpr bool has_interrupts = true;

}  // namespace board
