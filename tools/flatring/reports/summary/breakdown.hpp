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
  explicit breakdown_tally(const timeline& axis) : axis_(axis) {}

  // Each trace is one shard. Its kernels and copies come between these two calls.
  void begin_shard(size_t trace_index);
  void end_shard();

  // From the first kernel or copy of the current shard to its last.
  interval shard_time() const { return {std::min(shard_.start, shard_.end), shard_.end}; }

  // `spent` is its duration, less what task switches show that it did not run.
  void add_kernel(size_t position, const event& item, const call_site& site, const interval& time,
                  uint64_t spent) {
    if (item.kind == event_kind::dispatch) {
      add_dispatch(position, item, time);
    } else {
      shard_.include(time);
    }
    grown_to(by_name_, site.name).add(spent);
    layers_.add(item, site, time.duration(), spent);
  }

  void add_copy(const event& item, const interval& time);

  void finish(const name_index& names, summary& report);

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
    std::vector<interval> dispatches;
    time_range unaligned;  // on the agent's own clock
  };

  void add_dispatch(size_t position, const event& item, const interval& time);
  time_breakdown breakdown() const;

  const timeline& axis_;
  size_t trace_index_ = 0;
  time_range shard_;
  std::map<uint32_t, agent_work> shard_agents_;
  std::map<std::pair<uint32_t, uint32_t>, copy_row> shard_copies_;

  time_range all_shards_;
  uint64_t longest_shard_ = 0;
  uint64_t sum_of_shards_ = 0;
  std::vector<calls> by_name_;
  layer_tally layers_;
  std::map<std::string, agent_row> agents_;
  std::map<std::pair<std::string, std::string>, copy_row> copies_;
};

}  // namespace flatring::host
