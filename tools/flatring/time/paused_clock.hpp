// SPDX-License-Identifier: MIT
//
// A clock that stands still at times. The length of an interval on it leaves those times out.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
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
    if (!stops_.empty()) index_slices();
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

  // To search all stops for each reading would be half the work of a summary. So time is cut into
  // equal slices, about one for each stop, and only one slice is searched.
  size_t slice_of(uint64_t time) const { return since_first_stop(time) >> slice_bits_; }

  // From its end, as it may last from time 0 until a batch late in the capture.
  uint64_t since_first_stop(uint64_t time) const {
    return time - std::min(time, stops_.front().end);
  }

  void index_slices() {
    const uint64_t reach = since_first_stop(stops_.back().start);
    slice_bits_ = static_cast<int>(std::bit_width(reach / (stops_.size() + 1)));
    stops_before_.resize(slice_of(stops_.back().start) + 2);
    for (const stop& each : stops_) ++stops_before_[slice_of(each.start) + 1];
    std::partial_sum(stops_before_.begin(), stops_before_.end(), stops_before_.begin());
  }

  uint64_t read(uint64_t time) const {
    if (stops_.empty() || time < stops_.front().start) return time;
    const size_t slice = std::min(slice_of(time), stops_before_.size() - 2);
    const stop* const after =
        std::ranges::upper_bound(stops_.data() + stops_before_[slice],
                                 stops_.data() + stops_before_[slice + 1], time, {}, &stop::start);
    const stop& last = *(after - 1);
    return last.reading + (time > last.end ? time - last.end : 0);
  }

  std::vector<stop> stops_;
  std::vector<uint32_t> stops_before_;  // each slice, and the end
  int slice_bits_ = 0;
};

}  // namespace flatring::host
