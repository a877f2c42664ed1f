// SPDX-License-Identifier: MIT
//
// What a batch must know of those before it, put as events that the usual analysis understands.
#pragma once

#include <cstdint>

#include "model/trace.hpp"

namespace flatring::host {

// Context events of run 0 that leave the tasks and the allocators as `source` leaves them at
// `tick`. Only the result's events and details are set, and their names are those of `source`.
trace restate(const trace& source, uint64_t tick, bool last_run_goes_on);

}  // namespace flatring::host
