// SPDX-License-Identifier: MIT
//
// The development machine as a board, for a reference run of the same firmware.
#pragma once

#include <flatring/ports/host.hpp>

namespace board {

using port = flatring::ports::host;
inline constexpr uint32_t clock_hz = port::clock_hz;
inline constexpr bool has_interrupts = false;

}  // namespace board
