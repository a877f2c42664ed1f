// SPDX-License-Identifier: MIT
//
// A Hexagon process under qemu-hexagon. Its cycle registers stand still, so the port's clock is
// replaced with the monotonic clock of the machine that runs the emulator.
#pragma once

#include <flatring/ports/hexagon.hpp>

namespace board {

struct port : flatring::ports::hexagon {
  static uint64_t now() noexcept;
};

inline constexpr uint32_t clock_hz = 1'000'000'000;
inline constexpr bool has_interrupts = false;

}  // namespace board
