// SPDX-License-Identifier: MIT
//
// The durations behind a summary's percentiles. They are all kept while they fit. Past that they
// become statistics, whose percentiles further readings of the capture can make exact.
#pragma once

#include <cstdint>
#include <deque>
#include <vector>

#include "model/statistics.hpp"

namespace flatring::host {

// Percentiles are by nearest rank.
struct distribution {
  uint64_t count = 0;
  uint64_t total = 0;
  double mean = 0;
  uint64_t min = 0;
  uint64_t p50 = 0;
  uint64_t p90 = 0;
  uint64_t p99 = 0;
  uint64_t max = 0;
  double error_percent = 0;  // the largest of the percentiles

  // All but the total and the mean, which rows define in their own ways.
  void copy_to(auto& row) const {
    row.count = count;
    row.min = min;
    row.p50 = p50;
    row.p90 = p90;
    row.p99 = p99;
    row.max = max;
    row.error_percent = error_percent;
  }
};

// The durations of one row.
class duration_series {
 public:
  [[gnu::always_inline]] void add(uint64_t duration) {
    if (duration <= UINT32_MAX) [[likely]] {
      short_.push_back(static_cast<uint32_t>(duration));
    } else {
      long_.push_back(duration);
    }
  }

  distribution figures() const;

 private:
  friend class duration_store;

  distribution exact_figures() const;
  size_t kept() const { return short_.size() + long_.size(); }
  void for_each_kept(auto visit) const {
    for (const uint32_t duration : short_) visit(duration);
    for (const uint64_t duration : long_) visit(duration);
  }

  // Nearly all durations fit in half the room.
  std::vector<uint32_t> short_;
  std::vector<uint64_t> long_;
  duration_statistics folded_;
  std::vector<rank_search> searches_;  // from the second reading on, one for each percentile
};

class duration_store {
 public:
  explicit duration_store(size_t max_kept = SIZE_MAX) : max_kept_(max_kept) {}

  // A new series. Each reading must ask for them in the same order.
  duration_series& open();

  void end_batch();

  // Ends a reading. Returns true if another would make the percentiles more exact. Throws where the
  // durations were not those of the reading before.
  bool end_reading();

 private:
  size_t max_kept_;
  std::deque<duration_series> series_;
  size_t opened_ = 0;
  bool folds_ = false;
  bool searches_ = false;
};

}  // namespace flatring::host
