// SPDX-License-Identifier: MIT
#include "analysis/span_rows.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace flatring::host {
namespace {

void set_distribution(summary_row& row, std::vector<uint64_t> durations) {
  wide_unsigned sum = 0;
  row.min = UINT64_MAX;
  for (const uint64_t duration : durations) {
    sum += duration;
    row.min = std::min(row.min, duration);
    row.max = std::max(row.max, duration);
  }
  row.count = durations.size();
  row.mean = static_cast<double>(sum) / static_cast<double>(row.count);

  // Each percentile needs only the part above the one before.
  auto from = durations.begin();
  const auto percentile = [&](uint64_t percentage) {
    const auto rank = static_cast<ptrdiff_t>((row.count * percentage + 99) / 100);
    std::nth_element(from, durations.begin() + rank - 1, durations.end());
    from = durations.begin() + rank - 1;
    return *from;
  };
  row.p50 = percentile(50);
  row.p90 = percentile(90);
  row.p99 = percentile(99);
}

}  // namespace

void span_rows::tally::begin_run(const measured_span& span) {
  end_run();
  run_is_first = run == 0 && span.nothing_missing_before;
  run_is_complete = span.run_is_complete;
  run = span.run;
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
    if (gathered.durations.empty()) continue;
    gathered.end_run();
    summary_row& row = result.emplace_back();
    row.name = names[name];
    row.total = gathered.total;
    row.self = gathered.self;
    row.has_children = gathered.has_children;
    row.per_run = gathered.per_run;
    if (row.per_run.runs > 1) {
      row.per_run.deviation =
          std::sqrt(gathered.squared_deviations / static_cast<double>(row.per_run.runs - 1));
    }
    set_distribution(row, std::move(gathered.durations));
  }
  // Stable, so that the rows of a dead clock stay in recorded order.
  std::ranges::stable_sort(result, [](const summary_row& first, const summary_row& second) {
    return std::tie(first.self, first.total) > std::tie(second.self, second.total);
  });
  return result;
}

}  // namespace flatring::host
