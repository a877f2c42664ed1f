// SPDX-License-Identifier: MIT
//
// The spans that the summary's rows count, as columns for a data frame.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/observer.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

// Each column has one entry for each span, in recorded order. Times are in the timeline's unit.
struct span_table {
  static constexpr int64_t unplaced = -1;

  std::vector<int64_t> run;
  std::vector<int64_t> start;  // or `unplaced`, where only the duration is known
  std::vector<int64_t> duration;
  std::vector<int64_t> self;
  std::vector<int64_t> group;  // an index into `groups`
  // A JSON array, with one object for all spans that differ only in the columns above: their name,
  // task and instruction and, for kernels, what the model says.
  std::string groups;
};

// Warns of the spans that it leaves out. Throws where a number does not fit its column.
span_table tabulate_spans(const timeline& axis, observer& watcher);

}  // namespace flatring::host
