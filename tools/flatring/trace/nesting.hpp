// SPDX-License-Identifier: MIT
//
// Which span lies inside which, rebuilt from their times.
#pragma once

#include <cstdint>
#include <vector>

#include "trace/timeline.hpp"

namespace flatring::host {

inline constexpr uint32_t no_parent = UINT32_MAX;

// One entry for each event of the trace.
struct nesting {
  // The innermost span of the same task that holds the event, or that a delegate event off the
  // axis was logged in.
  std::vector<uint32_t> parent;
  // Duration less children and interrupts, in the timeline's unit. 0 for foreign ticks.
  std::vector<uint64_t> self;
};

nesting nest(const timeline& axis, size_t trace_index);

// The spans that count as kernels: dispatches, and the innermost operator or delegate call of an
// instruction, so that no time is counted twice. One entry for each event of the trace.
std::vector<bool> find_kernels(const timeline& axis, size_t trace_index, const nesting& tree);

}  // namespace flatring::host
