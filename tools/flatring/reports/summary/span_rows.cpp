// SPDX-License-Identifier: MIT
#include "reports/summary/span_rows.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <utility>

namespace flatring::host {
namespace {

constexpr int bucket_bits = 8;

}  // namespace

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

  // A histogram tells which few durations to select among. Selecting among all of them mispredicts
  // every other branch.
  const int shift = std::max(0, static_cast<int>(std::bit_width(row.max - row.min)) - bucket_bits);
  const auto bucket_of = [&, least = row.min](uint64_t duration) {
    return (duration - least) >> shift;
  };
  std::array<size_t, size_t{1} << bucket_bits> counts{};
  for (const uint64_t duration : durations) ++counts[bucket_of(duration)];
  const auto percentile = [&](uint64_t percentage) {
    size_t rank = (row.count * percentage + 99) / 100 - 1;
    size_t bucket = 0;
    for (; rank >= counts[bucket]; ++bucket) rank -= counts[bucket];
    const auto end = std::partition(durations.begin(), durations.end(), [&](uint64_t duration) {
      return bucket_of(duration) == bucket;
    });
    std::nth_element(durations.begin(), durations.begin() + static_cast<ptrdiff_t>(rank), end);
    return durations[rank];
  };
  row.p50 = percentile(50);
  row.p90 = percentile(90);
  row.p99 = percentile(99);
}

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
    row.preempted = gathered.out.preempted;
    row.blocked = gathered.out.blocked;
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
