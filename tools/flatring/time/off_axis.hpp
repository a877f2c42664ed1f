// SPDX-License-Identifier: MIT
//
// Stand-in times, for outputs that need a start and an end even where only a duration is known.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>

#include "time/timeline.hpp"

namespace flatring::host {

inline bool may_be_off_axis(const trace& source, const event& item) {
  return (item.kind == event_kind::delegate && item.given_times) ||
         (item.kind == event_kind::dispatch && clock_owner(source, item) != nullptr);
}

// Times for the events that are off the axis, by position. They begin with the span that they were
// logged in: bare durations end to end, the others at their true distances from each other. Ticks
// of an unknown clock get no duration, lest a query add them to others.
inline std::unordered_map<uint32_t, interval> place_off_axis(const timeline& axis,
                                                             size_t trace_index) {
  struct group {
    uint64_t earliest = UINT64_MAX;
    uint64_t bare_total = 0;
  };
  const std::vector<event>& events = axis.traces()[trace_index].events;
  std::unordered_map<uint32_t, group> groups;
  std::unordered_map<uint32_t, interval> times;
  for (uint32_t position = 0; position < events.size(); ++position) {
    if (!may_be_off_axis(axis.traces()[trace_index], events[position])) continue;
    interval time = axis.of(trace_index, position);
    if (time.place == placement::on_axis) continue;
    group& others = groups[axis.logged_in(trace_index, position)];
    if (time.place == placement::foreign_ticks) {
      time.start = time.end = 0;
    } else if (events[position].start == 0) {
      time.start += others.bare_total;
      others.bare_total = time.end += others.bare_total;
    } else {
      others.earliest = std::min(others.earliest, time.start);
    }
    times.emplace(position, time);
  }
  for (auto& [position, time] : times) {
    const uint32_t holder = axis.logged_in(trace_index, position);
    if (holder == no_parent) continue;
    uint64_t shift = axis.of(trace_index, holder).start;
    if (time.place == placement::duration_only && events[position].start != 0) {
      shift -= groups[holder].earliest;
    }
    time.start += shift;
    time.end += shift;
  }
  return times;
}

}  // namespace flatring::host
