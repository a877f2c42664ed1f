// SPDX-License-Identifier: MIT
//
// The figures of a capture that is still coming. They are cheap to copy, so a view can add the
// newest events to a copy before their batch is whole.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/statistics.hpp"
#include "reports/batch.hpp"
#include "reports/summary/tasks.hpp"

namespace flatring::host {

// The spans of one name. Times are in the unit of the tally.
struct live_row {
  duration_statistics durations;
  uint64_t self = 0;
  uint64_t running = 0;    // with its children, while its task was switched in
  uint64_t worst_run = 0;  // the run of the longest
};

class live_tally {
 public:
  // Throws where the batch's unit is not that of the earlier ones.
  void add(const trace& source, const batch& facts);

  // At most that many lines for a terminal, and fewer where there is nothing to say.
  std::vector<std::string> lines(size_t most) const;

 private:
  std::string describe_worst(const time_scale& scale) const;
  void add_span_table(std::string& text, const time_scale& scale, size_t most) const;
  std::vector<task_row> task_rows() const;

  std::optional<time_unit> unit_;
  std::map<std::string, live_row> rows_;
  std::map<size_t, task_tally> tasks_;  // by trace
  std::set<doubt_code> doubts_;
  uint64_t missed_spans_ = 0;  // see batch_cutter
};

}  // namespace flatring::host
