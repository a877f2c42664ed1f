// SPDX-License-Identifier: MIT
#include "reports/summary/summary.hpp"

#include <algorithm>

#include "reports/summary/tally.hpp"

namespace flatring::host {

summary summarize(const timeline& axis, observer& watcher) {
  uint64_t events = 0;
  for (const trace& source : axis.traces()) events += source.events.size();
  progress_meter shown(watcher, "Summarising", events);
  duration_store durations;
  summary_tally tally(durations);
  for (size_t index = 0; index < axis.traces().size(); ++index) {
    tally.add(axis, index, whole_trace(index), &shown);
  }
  return tally.result(axis);
}

time_scale scale_of(const summary& report) {
  double longest = 0;
  for (const summary_row& row : report.rows) longest = std::max(longest, row.mean);
  return {report.unit, longest};
}

}  // namespace flatring::host
