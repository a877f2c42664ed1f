// SPDX-License-Identifier: MIT
//
// One time axis for several traces: applies clock rates, rate changes, sleep and sync marks.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "support/units.hpp"
#include "trace/trace.hpp"
#include "trace/whereabouts.hpp"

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

  std::span<const trace> traces() const;

  // ns only if every trace has a clock rate.
  time_unit unit() const;

  // True for one trace, and where sync marks tie all of them together.
  bool aligned() const;

  // Sentences on what could not be aligned or converted.
  const std::vector<std::string>& warnings() const;

  // A reading of that trace's own clock.
  uint64_t at(size_t trace_index, uint64_t ticks) const;

  // Of traces[trace_index].events[position]. An untimed event takes a neighbour's time.
  interval of(size_t trace_index, size_t position) const;

  // For an event off the axis: the span that it was logged in, or no_parent.
  uint32_t logged_in(size_t trace_index, size_t position) const;

 private:
  struct state;
  std::unique_ptr<const state> state_;
};

}  // namespace flatring::host
