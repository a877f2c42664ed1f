// SPDX-License-Identifier: MIT
//
// QEMU's virt board with one RV32 hart. Under -icount, mcycle counts emulated nanoseconds.
#pragma once

#include <flatring/ports/riscv.hpp>

namespace board {

using port = flatring::ports::riscv;
inline constexpr uint32_t clock_hz = 1'000'000'000;
inline constexpr bool has_interrupts = true;

}  // namespace board
