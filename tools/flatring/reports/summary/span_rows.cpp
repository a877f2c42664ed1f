// SPDX-License-Identifier: MIT
#include "reports/summary/span_rows.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace flatring::host {

void span_rows::begin_run(tally& row, const measured_span& span) {
  if (row.durations == nullptr) row.durations = &store_->open();
  row.end_run();
  row.run_is_first = row.run == 0 && span.nothing_missing_before;
  row.run_is_complete = span.run_is_complete;
  row.run = span.run;
}

void span_rows::leave_out_run(uint64_t run) {
  for (tally& row : rows_) row.run_is_complete &= row.run != run;
}

void span_rows::tally::end_run() {
  const uint64_t time = std::exchange(run_total, 0);
  add_saturating(total, time);
  if (!run_is_complete) return;
  if (run_is_first) per_run.first = time;
  per_run.min = per_run.runs == 0 ? time : std::min(per_run.min, time);
  per_run.max = std::max(per_run.max, time);
  const double from_old_mean = static_cast<double>(time) - per_run.mean;
  per_run.mean += from_old_mean / static_cast<double>(++per_run.runs);
  squared_deviations += from_old_mean * (static_cast<double>(time) - per_run.mean);
}

std::vector<summary_row> span_rows::finish(const name_index& names) && {
  std::vector<summary_row> result;
  for (uint32_t name = 0; name < rows_.size(); ++name) {
    tally& gathered = rows_[name];
    if (gathered.durations == nullptr) continue;
    gathered.end_run();
    summary_row& row = result.emplace_back();
    row.name = names[name];
    row.total = gathered.total;
    row.self = gathered.self;
    row.preempted = gathered.out.preempted;
    row.blocked = gathered.out.blocked;
    row.has_children = gathered.has_children;
    row.per_run = gathered.per_run;
    if (row.per_run.runs > 1) {
      row.per_run.deviation =
          std::sqrt(gathered.squared_deviations / static_cast<double>(row.per_run.runs - 1));
    }
    const distribution spread = gathered.durations->figures();
    spread.copy_to(row);
    row.mean = spread.mean;
  }
  // Stable, so that the rows of a dead clock stay in recorded order.
  std::ranges::stable_sort(result, [](const summary_row& first, const summary_row& second) {
    return std::tie(first.self, first.total) > std::tie(second.self, second.total);
  });
  return result;
}

}  // namespace flatring::host
