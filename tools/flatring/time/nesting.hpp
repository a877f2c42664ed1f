// SPDX-License-Identifier: MIT
//
// Which span lies inside which, rebuilt from their times.
#pragma once

#include <cstdint>
#include <vector>

#include "time/schedule.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

// One entry for each event of the trace.
struct nesting {
  // The innermost span of the same task that holds the event, or that a delegate event off the
  // axis was logged in; or no_parent. A dispatch or copy with given times holds nothing.
  std::vector<uint32_t> parent;
  // Duration less children, interrupts and, unless the caller gave its times, the time for which
  // its task was switched out. In the timeline's unit; 0 for foreign ticks.
  // Where two spans of a task overlap in part, the overlap belongs to the one that ends first.
  std::vector<uint64_t> self;
  // It lies inside a whole span of the same name, whose duration already includes it.
  std::vector<bool> recursive;

  schedule tasks;
};

// `room` is empty. The result takes over what it has reserved.
nesting nest(const timeline& axis, size_t trace_index, nesting room = {});

// The event whose chain and instruction apply: a dispatch that has none takes those of the call
// around it.
inline const event& site_of(const trace& source, const nesting& tree, size_t position) {
  const event& item = source.events[position];
  const bool inherits = item.kind == event_kind::dispatch && item.instruction < 0 &&
                        tree.parent[position] != no_parent;
  return inherits ? source.events[tree.parent[position]] : item;
}

}  // namespace flatring::host
