// SPDX-License-Identifier: MIT
#include "reports/summary/durations.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "support/error.hpp"

namespace flatring::host {
namespace {

constexpr std::array<unsigned, 3> percentages = {50, 90, 99};

distribution exact_distribution(std::vector<uint64_t>& durations) {
  constexpr int bucket_bits = 8;
  distribution row;
  if (durations.empty()) return row;
  wide_unsigned sum = 0;
  row.min = UINT64_MAX;
  for (const uint64_t duration : durations) {
    sum += duration;
    row.min = std::min(row.min, duration);
    row.max = std::max(row.max, duration);
  }
  row.count = durations.size();
  row.total = static_cast<uint64_t>(std::min<wide_unsigned>(sum, UINT64_MAX));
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
  row.p50 = percentile(percentages[0]);
  row.p90 = percentile(percentages[1]);
  row.p99 = percentile(percentages[2]);
  return row;
}

}  // namespace

distribution duration_series::figures() {
  if (folded_.count() == 0) return exact_distribution(kept_);
  distribution row{folded_.count(), folded_.total(), folded_.mean(), folded_.min()};
  row.max = folded_.max();
  const auto percentile = [&](size_t index) {
    const ranked_duration found =
        searches_.empty() ? folded_.percentile(percentages.at(index)) : searches_[index].result();
    row.error_percent = std::max(row.error_percent, found.error_percent());
    return found.value;
  };
  row.p50 = percentile(0);
  row.p90 = percentile(1);
  row.p99 = percentile(2);
  return row;
}

duration_series& duration_store::open() {
  if (opened_ == series_.size()) series_.emplace_back();
  return series_[opened_++];
}

void duration_store::end_batch() {
  size_t kept = 0;
  for (const duration_series& series : series_) kept += series.kept_.size();
  folds_ |= kept > max_kept_;
  if (!folds_) return;
  for (duration_series& series : series_) {
    for (rank_search& search : series.searches_) {
      if (search.is_exact()) continue;
      for (const uint64_t duration : series.kept_) search.add(duration);
    }
    if (!searches_) {
      for (const uint64_t duration : series.kept_) series.folded_.add(duration);
    }
    series.kept_ = std::vector<uint64_t>();
  }
}

bool duration_store::end_reading() {
  if (!folds_) return false;
  // The searches share the room that the durations had.
  const size_t cells = std::max<size_t>(max_kept_ / (percentages.size() * series_.size()), 64);
  bool all_exact = true;
  for (duration_series& series : series_) {
    for (size_t index = 0; index < percentages.size(); ++index) {
      if (index == series.searches_.size()) {
        series.searches_.emplace_back(series.folded_.percentile(percentages.at(index)), cells);
      } else if (!series.searches_[index].end_pass()) {
        throw error("it changed while it was read; summarise a copy of it");
      }
      all_exact &= series.searches_[index].is_exact();
    }
  }
  searches_ = true;
  opened_ = 0;
  return !all_exact;
}

}  // namespace flatring::host
