// SPDX-License-Identifier: MIT
//
// A clock that stands still at times. The length of an interval on it leaves those times out.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "time/timeline.hpp"

namespace flatring::host {

class paused_clock {
 public:
  paused_clock() = default;

  // The pauses may overlap, and come in any order.
  explicit paused_clock(std::vector<interval> pauses) {
    if (!std::ranges::is_sorted(pauses, {}, &interval::start)) {
      std::ranges::sort(pauses, {}, &interval::start);
    }
    uint64_t stopped = 0;
    for (const interval& time : pauses) {
      if (!stops_.empty() && time.start <= stops_.back().end) {
        stops_.back().end = std::max(stops_.back().end, time.end);
        continue;
      }
      if (!stops_.empty()) stopped += stops_.back().end - stops_.back().start;
      stops_.push_back({time.start, time.end, time.start - stopped});
    }
  }

  bool never_stops() const { return stops_.empty(); }
  interval operator()(const interval& time) const { return {read(time.start), read(time.end)}; }
  uint64_t paused_in(const interval& time) const {
    return time.duration() - (*this)(time).duration();
  }

 private:
  struct stop {
    uint64_t start;
    uint64_t end;
    uint64_t reading;
  };

  uint64_t read(uint64_t time) const {
    const auto after = std::ranges::upper_bound(stops_, time, {}, &stop::start);
    if (after == stops_.begin()) return time;
    const stop& last = *(after - 1);
    return last.reading + (time > last.end ? time - last.end : 0);
  }

  std::vector<stop> stops_;
};

}  // namespace flatring::host
