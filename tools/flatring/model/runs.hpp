// SPDX-License-Identifier: MIT
//
// Which spans and runs are whole enough to be measured.
#pragma once

#include <span>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

struct run_counts {
  uint64_t complete = 0;
  uint64_t partial = 0;
  uint64_t absent = 0;  // lost, or sent in an earlier dump
};

inline bool is_measured(const event& item) {
  return item.has_duration() && item.timed && !item.crosses_gap && !item.context;
}

// One entry for each run. Incomplete are those that lost events, and a last run that the capture
// cut short: it has an open span, or fewer spans than the two equal runs before it.
std::vector<bool> complete_runs(const trace& source);

run_counts count_runs(std::span<const trace> traces);

// "12 complete runs and part of 1 more"
std::string describe_runs(const run_counts& counts);

}  // namespace flatring::host
