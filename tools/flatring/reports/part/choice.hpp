// SPDX-License-Identifier: MIT
//
// What the options of a part mean for one trace.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "reports/part/part.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

struct part_choice {
  // Throws where an option is malformed, or its unit cannot be placed on this timeline.
  part_choice(const part_options& options, const timeline& axis, size_t trace_index);

  std::vector<bool> runs;                                  // for each of trace::runs
  std::optional<std::pair<uint64_t, uint64_t>> run_range;  // where they were chosen by number
  std::vector<bool> tasks;                                 // by event::task
  uint64_t from = 0;                                       // on the timeline, both included
  uint64_t to = UINT64_MAX;
};

// As in "--run 3 --task audio".
std::string describe_part(const part_options& options);

// The runs, tasks and times that there are to choose from.
class part_offer {
 public:
  // For whole traces, or for each batch.
  void add(const timeline& axis);

  // A sentence without its full stop.
  std::string describe() const;

 private:
  std::set<std::string> run_names_;
  std::set<std::string> task_names_;
  interval numbers_{UINT64_MAX, 0};
  interval times_{UINT64_MAX, 0};
  time_unit unit_ = time_unit::ticks;
};

}  // namespace flatring::host
