// SPDX-License-Identifier: MIT
//
// One time axis for several traces: applies clock rates, rate changes, sleep and sync marks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "model/trace.hpp"
#include "support/units.hpp"
#include "time/whereabouts.hpp"

namespace flatring::host {

enum class placement : uint8_t {
  on_axis,        // start and end are true positions
  duration_only,  // end - start is in the timeline's unit, but when it ran is not known
  foreign_ticks,  // raw ticks of a clock of unknown rate: never add them to other times
};

struct interval {
  uint64_t start = 0;
  uint64_t end = 0;  // never before start
  placement place = placement::on_axis;

  uint64_t duration() const { return end - start; }
};

class timeline {
 public:
  // The traces must outlive the timeline.
  explicit timeline(std::span<const trace> traces);
  ~timeline();

  std::span<const trace> traces() const { return traces_; }

  // ns only if every trace has a clock rate.
  time_unit unit() const;

  // True for one trace, and where sync marks tie all of them together.
  bool aligned() const;

  // Sentences on what could not be aligned or converted.
  const std::vector<std::string>& warnings() const;

  // What the sync marks raise, each with the index of its trace.
  const std::vector<std::pair<size_t, doubt>>& doubts() const;

  // A reading of that trace's own clock.
  uint64_t at(size_t trace_index, uint64_t ticks) const;

  // Of traces[trace_index].events[position]. An untimed event takes a neighbour's time.
  [[gnu::always_inline]] interval of(size_t trace_index, size_t position) const {
    const plain_clock& clock = plain_clocks_[trace_index];
    const event& item = traces_[trace_index].events[position];
    const uint64_t end = std::max(item.start, item.end);
    const bool may_be_foreign =
        item.given_times && (item.kind == event_kind::delegate ||
                             (item.kind == event_kind::dispatch && clock.has_agent_clocks));
    if (!item.timed || may_be_foreign || end >= clock.limit) return place(trace_index, position);
    if (clock.run == 1) return {item.start * clock.rise, end * clock.rise};
    return {item.start * clock.rise / clock.run, end * clock.rise / clock.run};
  }

  // For an event off the axis: the span that it was logged in, or no_parent.
  uint32_t logged_in(size_t trace_index, size_t position) const;

 private:
  struct state;

  // Most clocks only scale. Readings below the limit then need no more than 64-bit arithmetic.
  struct plain_clock {
    uint64_t rise = 1;
    uint64_t run = 1;
    uint64_t limit = 0;
    bool has_agent_clocks = false;
  };

  interval place(size_t trace_index, size_t index) const;

  std::span<const trace> traces_;
  std::unique_ptr<const state> state_;
  std::vector<plain_clock> plain_clocks_;
};

}  // namespace flatring::host
