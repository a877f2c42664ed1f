// SPDX-License-Identifier: MIT
//
// Statistics of durations that merge, in bounded memory: for a device's totals, a capture that is
// too long to hold, and the live view.
//
// Count, total, minimum and maximum are exact. Percentiles come from a histogram with the device's
// buckets, 256 to each doubling, of which neighbours merge as the range grows.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "support/arithmetic.hpp"

namespace flatring::host {

// 256 times the place of the leading one, plus the 8 bits after it. 0 has the code of 1.
constexpr uint32_t duration_code(uint64_t duration) {
  const int zeros = std::countl_zero(duration | 1);
  return static_cast<uint32_t>(63 - zeros) << 8 | static_cast<uint8_t>(duration << zeros >> 55);
}

// What a device keeps for one key, in ticks. A duration is counted in
// counts[(duration_code(duration) >> shift) % counts.size()].
struct device_histogram {
  uint64_t total = 0;
  uint64_t min = 0;
  uint64_t max = 0;
  uint32_t shift = 0;
  std::span<const uint32_t> counts;
};

// A duration of a given rank. The true one lies from `low` to `high`.
struct ranked_duration {
  uint64_t value = 0;
  uint64_t low = 0;
  uint64_t high = 0;
  uint64_t rank_within = 0;  // among the durations of that range, from 0

  // How far `value` may be from the true duration, as a share of that.
  double error_percent() const;
};

class duration_statistics {
 public:
  // So the error is 0.2% where the maximum is under 15 times the minimum, and 1.6% at 10^9 times.
  static constexpr size_t max_buckets = 1024;

  void add(uint64_t duration) {
    ++count_;
    total_ += duration;
    min_ = std::min(min_, duration);
    max_ = std::max(max_, duration);
    if (duration == 0) {
      ++zeros_;
    } else {
      add_to_bucket(duration_code(duration), 1);
    }
  }

  // Both must be in one unit. The result has the coarser of the two resolutions.
  void merge(const duration_statistics& other);

  // False, with nothing taken, where the histogram contradicts itself.
  [[nodiscard]] bool merge(const device_histogram& counted);

  uint64_t count() const { return count_; }
  uint64_t total() const {
    return static_cast<uint64_t>(std::min<wide_unsigned>(total_, UINT64_MAX));
  }
  uint64_t min() const { return count_ == 0 ? 0 : min_; }
  uint64_t max() const { return max_; }
  double mean() const {
    return count_ == 0 ? 0 : static_cast<double>(total_) / static_cast<double>(count_);
  }

  // By nearest rank. `percentage` is from 1 to 100.
  ranked_duration percentile(unsigned percentage) const;

 private:
  void add_to_bucket(uint32_t code, uint64_t count) {
    if ((code >> shift_) - first_ >= buckets_.size()) make_room(code);
    buckets_[(code >> shift_) - first_] += count;
  }
  void make_room(uint32_t code);
  void coarsen_to(uint32_t shift);

  wide_unsigned total_ = 0;
  uint64_t count_ = 0;
  uint64_t min_ = UINT64_MAX;
  uint64_t max_ = 0;
  uint64_t zeros_ = 0;
  bool zeros_among_ones_ = false;  // a device does not count them apart
  uint32_t shift_ = 0;
  uint32_t first_ = 0;  // the shifted code of buckets_[0]
  std::vector<uint64_t> buckets_;
};

// Finds a ranked duration exactly, from further passes over the same durations.
class rank_search {
 public:
  // It keeps at most `cells` counts. Each pass divides the range by that number.
  rank_search(const ranked_duration& estimate, size_t cells);

  bool is_exact() const { return found_.low == found_.high; }
  const ranked_duration& result() const { return found_; }

  void add(uint64_t duration) {
    if (duration - found_.low < width_) ++counts_[(duration - found_.low) >> shift_];
  }

  // False where the durations were not the same as before.
  [[nodiscard]] bool end_pass();

 private:
  void begin_pass();

  ranked_duration found_;
  size_t cells_;
  uint64_t width_ = 0;  // 0 once it is exact
  int shift_ = 0;
  std::vector<uint64_t> counts_;
};

}  // namespace flatring::host
