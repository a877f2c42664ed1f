// SPDX-License-Identifier: MIT
//
// Where a picture of a trace draws each span and instant. Within a lane, slices nest or follow
// each other; one that would do neither goes to a further lane, with its times unchanged.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "time/nesting.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

struct slice {
  uint64_t start = 0;
  uint64_t end = 0;       // equals start on an instant, and where the length has no known unit
  uint32_t position = 0;  // in trace::events
  uint32_t lane = 0;
  uint32_t depth = 0;
};

struct lane_layout {
  std::vector<std::string> lanes;  // their names: tasks, interrupts, agents, then copies
  std::vector<slice> slices;       // by start, outer before inner
};

// Events off the axis get lanes of their own, named so. Durations stand end to end from the start
// of the span that logged them; events in foreign ticks are points, spread over that span.
lane_layout lay_out_lanes(const timeline& axis, size_t trace_index, const nesting& tree);

struct loss_mark {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t events = 0;  // 0 is unknown
  std::string text;
};

// One for each gap, and one at the end for lost events that no gap accounts for.
std::vector<loss_mark> mark_losses(const timeline& axis, size_t trace_index,
                                   const lane_layout& layout);

// A heading for a trace's lanes: its node and process as described, or else its file's name.
std::string core_name(const trace& source);

}  // namespace flatring::host
