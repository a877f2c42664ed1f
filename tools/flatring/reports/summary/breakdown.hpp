// SPDX-License-Identifier: MIT
//
// Gathers what kernels and copies took: the breakdown, hotspots, bandwidth and idle agents.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "reports/layers/tally.hpp"
#include "reports/span_index.hpp"
#include "reports/summary/summary.hpp"
#include "support/arithmetic.hpp"

namespace flatring::host {

class breakdown_tally {
 public:
  explicit breakdown_tally(duration_store& durations) : layers_(durations) {}

  // Each trace is one shard. The kernels and copies of each of its batches, which is
  // axis.traces()[index], come between these two calls.
  void select(const timeline& axis, size_t index, size_t trace_index);
  void end_batch(bool is_last);

  // From the first kernel or copy of the current shard to its last.
  interval shard_time() const {
    return {std::min(shard_->time.start, shard_->time.end), shard_->time.end};
  }

  // `spent` is its duration, less what task switches show that it did not run. `start` is as for
  // layer_tally.
  [[gnu::always_inline]] void add_kernel(size_t position, const event& item, uint64_t start,
                                         const call_site& site, const interval& time,
                                         uint64_t spent) {
    if (item.kind == event_kind::dispatch) {
      add_dispatch(position, item, time);
    } else {
      shard_->time.include(time);
    }
    grown_to(by_name_, site.name).add(spent);
    layers_.add(item, start, site, time.duration(), spent);
  }

  void add_copy(const event& item, const interval& time);

  void finish(const name_index& names, summary& report) const;

 private:
  struct time_range {
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;

    void include(const auto& other) {
      start = std::min(start, other.start);
      end = std::max(end, other.end);
    }
    uint64_t length() const { return end > start ? end - start : 0; }
  };

  struct calls {
    uint64_t count = 0;
    uint64_t total = 0;
    uint64_t min = UINT64_MAX;
    uint64_t max = 0;

    void add(uint64_t duration) {
      ++count;
      add_saturating(total, duration);
      min = std::min(min, duration);
      max = std::max(max, duration);
    }
  };

  struct agent_work {
    std::vector<interval> dispatches;  // of this batch
    uint64_t count = 0;
    uint64_t busy = 0;
    uint64_t busy_until = 0;
    time_range unaligned;  // on the agent's own clock

    void fold_dispatches();
  };

  struct shard {
    time_range time;
    std::map<uint32_t, agent_work> agents;
    std::map<std::pair<uint32_t, uint32_t>, copy_row> copies;
  };

  void add_dispatch(size_t position, const event& item, const interval& time);
  time_breakdown breakdown() const;

  const timeline* axis_ = nullptr;
  size_t index_ = 0;
  std::map<size_t, shard> shards_;  // by trace
  shard* shard_ = nullptr;

  time_range all_shards_;
  uint64_t longest_shard_ = 0;
  uint64_t sum_of_shards_ = 0;
  std::vector<calls> by_name_;
  layer_tally layers_;
  std::map<std::string, agent_row> agents_;
  std::map<std::pair<std::string, std::string>, copy_row> copies_;
};

}  // namespace flatring::host
