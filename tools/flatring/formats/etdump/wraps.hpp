// SPDX-License-Identifier: MIT
//
// ETDumpGen stores a 32-bit counter as it reads it. This turns such readings into 64-bit times.
#pragma once

#include "model/trace.hpp"

namespace flatring::host {

// Leaves the times alone where none went backwards, or where the clock is wider than 32 bits.
void undo_counter_wraps(trace& target);

}  // namespace flatring::host
