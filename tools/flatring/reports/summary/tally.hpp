// SPDX-License-Identifier: MIT
//
// Gathers a summary from whole traces, or from the batches of traces that are too long to hold.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "reports/batch.hpp"
#include "reports/summary/breakdown.hpp"
#include "reports/summary/durations.hpp"
#include "reports/summary/span_rows.hpp"
#include "reports/summary/summary.hpp"
#include "reports/summary/tasks.hpp"

namespace flatring::host {

class summary_tally {
 public:
  // The store must outlive the tally.
  explicit summary_tally(duration_store& durations)
      : durations_(durations), rows_(durations), foreign_rows_(durations), breakdown_(durations) {}

  // Takes axis.traces()[index]. Throws where its unit is not that of the earlier ones.
  void add(const timeline& axis, size_t index, const batch& facts, progress_meter* shown = nullptr);

  // The summary so far; more may be added afterwards. The health is that of the axis's traces.
  summary result(const timeline& axis) const;

 private:
  // What nesting and the schedule say of a span, summed over its fragments.
  struct span_share {
    uint64_t start = 0;
    uint64_t self = 0;
    uint64_t running = 0;
    time_out out;
    bool recursive = false;
    bool is_kernel = true;
  };

  // What carries from one batch of a trace to the next.
  struct trace_state {
    explicit trace_state(size_t trace_index) : tasks(trace_index) {}

    task_tally tasks;
    std::vector<allocator_row> memory;
    std::map<uint64_t, span_share> open_spans;
    uint64_t runs_done = 0;
    bool nothing_missing_before = false;
    bool dead_clock = true;
  };

  struct batch_view;

  void add_spans(const batch_view& view, progress_meter* shown);
  bool join_fragment(const batch_view& view, const span_fragment& fragment, span_share& share);
  void add_unmeasured(const batch_view& view, size_t position, const span_fragment* fragment);
  void count_runs_of(const batch_view& view);
  void add_health(summary& report, const timeline& axis) const;

  duration_store& durations_;
  summary report_;  // only what is added directly
  std::optional<time_unit> unit_;
  name_index names_;
  span_rows rows_;
  span_rows foreign_rows_;
  breakdown_tally breakdown_;
  counter_tally counters_;
  std::map<size_t, trace_state> traces_;
};

}  // namespace flatring::host
