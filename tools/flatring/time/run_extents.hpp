// SPDX-License-Identifier: MIT
//
// When each run began and ended. Spans of other tasks end up in whichever run was the latest, so a
// run is measured only by those of its own task.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "time/schedule.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

struct run_extent {
  uint16_t task = 0;
  interval time;            // from begin_run(), or else its first span, to the end of its last span
  uint64_t first_span = 0;  // its start
};

// One entry for each run; none for a run without a span of its task. A run belongs to the task that
// began it. Where the trace does not say, that is the task with the layers of the runs of its name,
// or else the one with the most time in them.
std::vector<std::optional<run_extent>> run_extents(const timeline& axis, size_t trace_index,
                                                   const schedule& plan);

}  // namespace flatring::host
