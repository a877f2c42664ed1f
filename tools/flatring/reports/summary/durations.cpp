// SPDX-License-Identifier: MIT
#include "reports/summary/durations.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "support/error.hpp"

namespace flatring::host {
namespace {

constexpr std::array<unsigned, 3> percentages = {50, 90, 99};

}  // namespace

distribution duration_series::exact_figures() const {
  constexpr int bucket_bits = 8;
  distribution row;
  if (kept() == 0) return row;
  wide_unsigned sum = 0;
  row.min = UINT64_MAX;
  for_each_kept([&](uint64_t duration) {
    sum += duration;
    row.min = std::min(row.min, duration);
    row.max = std::max(row.max, duration);
  });
  row.count = kept();
  row.total = static_cast<uint64_t>(std::min<wide_unsigned>(sum, UINT64_MAX));
  row.mean = static_cast<double>(sum) / static_cast<double>(row.count);

  // A histogram tells which few durations to select among. Selecting among all of them mispredicts
  // every other branch.
  const int shift = std::max(0, static_cast<int>(std::bit_width(row.max - row.min)) - bucket_bits);
  const auto bucket_of = [shift, least = row.min](uint64_t duration) {
    return (duration - least) >> shift;
  };
  std::array<size_t, size_t{1} << bucket_bits> counts{};
  for_each_kept([&](uint64_t duration) { ++counts[bucket_of(duration)]; });

  std::array<bool, counts.size()> is_wanted{};
  std::array<size_t, percentages.size()> ranks{};  // among the durations of the wanted buckets
  size_t bucket = 0;
  size_t before = 0;
  size_t left_out = 0;
  for (size_t index = 0; index < percentages.size(); ++index) {
    const size_t rank = (row.count * percentages[index] + 99) / 100 - 1;
    for (; rank >= before + counts[bucket]; ++bucket) {
      before += counts[bucket];
      if (!is_wanted[bucket]) left_out += counts[bucket];
    }
    is_wanted[bucket] = true;
    ranks[index] = rank - left_out;
  }
  std::vector<uint64_t> wanted;
  for_each_kept([&](uint64_t duration) {
    if (is_wanted[bucket_of(duration)]) wanted.push_back(duration);
  });
  const auto select = [&](size_t rank) {
    std::ranges::nth_element(wanted, wanted.begin() + static_cast<ptrdiff_t>(rank));
    return wanted[rank];
  };
  row.p50 = select(ranks[0]);
  row.p90 = select(ranks[1]);
  row.p99 = select(ranks[2]);
  return row;
}

distribution duration_series::figures() const {
  if (folded_.count() == 0) return exact_figures();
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
  for (const duration_series& series : series_) kept += series.kept();
  folds_ |= kept > max_kept_;
  if (!folds_) return;
  for (duration_series& series : series_) {
    for (rank_search& search : series.searches_) {
      if (search.is_exact()) continue;
      series.for_each_kept([&](uint64_t duration) { search.add(duration); });
    }
    if (!searches_) {
      series.for_each_kept([&](uint64_t duration) { series.folded_.add(duration); });
    }
    series.short_ = std::vector<uint32_t>();
    series.long_ = std::vector<uint64_t>();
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
