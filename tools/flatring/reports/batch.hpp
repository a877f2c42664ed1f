// SPDX-License-Identifier: MIT
//
// A trace that is too long to hold comes in batches. Each is a trace of its own for a stretch of
// time, so the usual analysis applies to it; these facts say how its results join the others'.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

// A span that reaches into other batches. Each of them holds a fragment of it, cut to its own time.
struct span_fragment {
  size_t position = 0;  // in trace::events
  uint64_t span = 0;    // the same for all its fragments
  uint64_t start = 0;   // of the whole span, in ticks
  bool is_first = false;
  bool is_last = false;
};

struct batch {
  size_t trace_index = 0;  // among the capture's traces
  bool is_held = false;    // it is a whole trace that keeps its events
  bool is_first = true;
  bool is_last = true;
  bool last_run_goes_on = false;  // as the first run of the next batch
  // The leading events. They are context, and restate the tasks' states and the memory in use.
  size_t restated = 0;
  size_t earlier_gaps = 0;               // the leading gaps; they lie in earlier batches
  std::vector<span_fragment> fragments;  // by position

  // Null where that event is whole.
  const span_fragment* fragment_at(size_t position) const {
    const auto found = std::ranges::lower_bound(fragments, position, {}, &span_fragment::position);
    return found != fragments.end() && found->position == position ? &*found : nullptr;
  }
};

inline batch whole_trace(size_t trace_index) {
  batch whole;
  whole.trace_index = trace_index;
  whole.is_held = true;
  return whole;
}

// The trace is valid for the call. Its health is final only after the last batch.
using batch_consumer = std::function<void(trace&, const batch&)>;

// Appends a copy of an event, with its detail from `from`.
inline void copy_event(const event_details& from, const event& item, trace& to) {
  if (item.detail == no_detail) return to.events.push_back(item);
  visit_row(item.kind,
            [&](kind_traits, auto list) { to.add(item, to.*list, (from.*list)[item.detail]); });
}

}  // namespace flatring::host
