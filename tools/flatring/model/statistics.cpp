// SPDX-License-Identifier: MIT
#include "model/statistics.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace flatring::host {
namespace {

constexpr uint32_t code_bits = 14;

// The least duration whose code is at least this.
wide_unsigned least_with_code(uint64_t code) {
  if (code >> code_bits != 0) return wide_unsigned{1} << 64;
  return ((wide_unsigned{256 + (code & 255)} << (code >> 8)) + 255) >> 8;
}

// The harmonic mean is equally far from both ends, as a share of each.
uint64_t best_guess(uint64_t low, uint64_t high) {
  if (low == high) return low;
  const auto least = static_cast<double>(low);
  const double share = least / (least + static_cast<double>(high));
  return low + static_cast<uint64_t>(std::round(static_cast<double>(high - low) * share));
}

}  // namespace

double ranked_duration::error_percent() const {
  if (low == high) return 0;
  if (low == 0) return 100;
  return 100 * std::max(static_cast<double>(value - low) / static_cast<double>(low),
                        static_cast<double>(high - value) / static_cast<double>(high));
}

void duration_statistics::coarsen_to(uint32_t shift) {
  if (shift <= shift_) return;
  const uint32_t steps = shift - std::exchange(shift_, shift);
  const uint32_t first = std::exchange(first_, first_ >> steps);
  size_t used = 0;
  for (uint32_t index = 0; index < buckets_.size(); ++index) {
    const uint64_t count = std::exchange(buckets_[index], 0);
    used = ((first + index) >> steps) - first_ + 1;
    buckets_[used - 1] += count;
  }
  buckets_.resize(used);
}

void duration_statistics::make_room(uint32_t code) {
  if (buckets_.empty()) first_ = code >> shift_;
  for (;; coarsen_to(shift_ + 1)) {
    const uint32_t first = std::min(first_, code >> shift_);
    const size_t end = std::max<size_t>(first_ + buckets_.size(), (code >> shift_) + 1);
    if (end - first > max_buckets) continue;
    buckets_.insert(buckets_.begin(), first_ - first, 0);
    buckets_.resize(end - first);
    first_ = first;
    return;
  }
}

void duration_statistics::merge(const duration_statistics& other) {
  coarsen_to(other.shift_);
  for (uint32_t index = 0; index < other.buckets_.size(); ++index) {
    add_to_bucket((other.first_ + index) << other.shift_, other.buckets_[index]);
  }
  count_ += other.count_;
  total_ += other.total_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  zeros_ += other.zeros_;
  zeros_among_ones_ |= other.zeros_among_ones_;
}

bool duration_statistics::merge(const device_histogram& counted) {
  const uint64_t count = std::accumulate(counted.counts.begin(), counted.counts.end(), uint64_t{0});
  if (count == 0) return true;
  if (counted.shift > code_bits || counted.min > counted.max) return false;
  duration_statistics part;
  part.total_ = counted.total;
  part.min_ = counted.min;
  part.max_ = counted.max;
  part.zeros_among_ones_ = counted.min == 0;
  part.shift_ = counted.shift;
  part.first_ = duration_code(counted.min) >> counted.shift;
  const uint32_t last = duration_code(counted.max) >> counted.shift;
  if (last - part.first_ >= counted.counts.size()) return false;
  for (uint32_t bucket = part.first_; bucket <= last; ++bucket) {
    part.count_ += part.buckets_.emplace_back(counted.counts[bucket % counted.counts.size()]);
  }
  if (part.count_ != count) return false;
  merge(part);
  return true;
}

ranked_duration duration_statistics::percentile(unsigned percentage) const {
  if (count_ == 0) return {};
  auto rank = static_cast<uint64_t>((wide_unsigned{count_} * percentage + 99) / 100 - 1);
  if (rank == 0) return {min_, min_, min_, 0};
  if (rank == count_ - 1) return {max_, max_, max_, 0};
  if (rank < zeros_) return {0, 0, 0, rank};
  rank -= zeros_;
  uint64_t index = 0;
  for (; rank >= buckets_[index]; ++index) rank -= buckets_[index];
  const uint64_t code = (first_ + index) << shift_;
  const wide_unsigned least = code == 0 && zeros_among_ones_ ? 0 : least_with_code(code);
  const wide_unsigned most = least_with_code(code + (uint64_t{1} << shift_)) - 1;
  const auto low = static_cast<uint64_t>(std::clamp<wide_unsigned>(least, min_, max_));
  const auto high = static_cast<uint64_t>(std::clamp<wide_unsigned>(most, low, max_));
  return {best_guess(low, high), low, high, low == 0 ? rank + zeros_ : rank};
}

rank_search::rank_search(const ranked_duration& estimate, size_t cells)
    : found_(estimate), cells_(std::max<size_t>(cells, 2)) {
  begin_pass();
}

void rank_search::begin_pass() {
  const uint64_t reach = found_.high - found_.low;
  width_ = reach == 0 ? 0 : reach + 1;
  shift_ = 0;
  while (reach >> shift_ >= cells_) ++shift_;
  counts_ = std::vector<uint64_t>(reach == 0 ? 0 : (reach >> shift_) + 1);
}

bool rank_search::end_pass() {
  if (is_exact()) return true;
  uint64_t rank = found_.rank_within;
  uint64_t cell = 0;
  for (; cell < counts_.size() && rank >= counts_[cell]; ++cell) rank -= counts_[cell];
  if (cell == counts_.size()) return false;
  const uint64_t low = found_.low + (cell << shift_);
  const uint64_t high = low + std::min(found_.high - low, (uint64_t{1} << shift_) - 1);
  found_ = {best_guess(low, high), low, high, rank};
  begin_pass();
  return true;
}

}  // namespace flatring::host
