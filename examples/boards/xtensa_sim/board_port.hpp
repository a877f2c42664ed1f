// SPDX-License-Identifier: MIT
//
// QEMU's sim machine with an Xtensa LX106. It has no devices: files go through simulator calls.
#pragma once

#include <flatring/ports/xtensa.hpp>

namespace board {

using port = flatring::ports::xtensa;
inline constexpr uint32_t clock_hz = 40'000'000;
inline constexpr bool has_interrupts = false;

}  // namespace board
