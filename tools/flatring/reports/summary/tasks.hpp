// SPDX-License-Identifier: MIT
//
// Gathers what the scheduler did: each task's load and waits, and the rhythm of each interrupt.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "reports/batch.hpp"
#include "reports/summary/summary.hpp"
#include "support/text_page.hpp"
#include "time/nesting.hpp"

namespace flatring::host {

// For one trace, which may come in batches.
class task_tally {
 public:
  explicit task_tally(size_t trace_index) : trace_index_(trace_index) {}

  // For a batch with task switches. `kernel_time` reaches from the trace's first kernel or copy to
  // its last so far.
  void add_turns(const timeline& axis, size_t index, const schedule& plan,
                 const interval& kernel_time);
  void add_interrupts(const timeline& axis, size_t index, const nesting& tree, const batch& facts);
  // For a whole span that the tracer timed, in a batch with task switches.
  void note_span_in(uint16_t task, uint64_t duration) {
    if (duration == 0) return;
    uint64_t& longest = longest_spans_[task];
    longest = std::max(longest, duration);
  }
  void note_kernel_in(uint16_t task) {
    if (std::exchange(last_kernel_task_, task) != task) kernel_tasks_.insert(task);
  }

  // Adds to the report's tasks, interrupts and inversions, and to its idle and other time.
  void add_to(summary& report) const;

 private:
  // A wait for an object that another task held.
  struct held_wait {
    task_wait wait;
    uint64_t run = 0;
    uint64_t holder_ran = 0;
  };
  struct task_figures {
    task_row row;
    uint64_t among_kernels = 0;  // what it ran between the first kernel and the last
    uint64_t after_kernels = 0;
    std::optional<held_wait> latest;
    std::optional<held_wait> worst;  // of those that a less urgent task caused
    inversion_row inversion;         // that one
    std::map<std::pair<int32_t, string_id>, uint64_t> waits;  // counted by holder and object
  };
  struct rhythm {
    interrupt_row row;
    uint64_t last_start = 0;
    size_t gaps_before = SIZE_MAX;  // the last one
    uint64_t sum = 0;
  };

  static void add_wait(task_figures& task, const trace& source, const task_wait& wait,
                       const std::vector<turn>& turns);
  void add_inversion(summary& report, const task_figures& task) const;

  size_t trace_index_;
  std::map<uint16_t, task_figures> tasks_;
  std::map<std::pair<uint16_t, string_id>, rhythm> handlers_;
  std::map<uint16_t, uint64_t> longest_spans_;
  std::set<uint16_t> kernel_tasks_;
  int32_t last_kernel_task_ = -1;
  uint64_t known_ = 0;  // the time for which the trace knows who ran
  uint64_t last_kernel_end_ = 0;
};

// The sections of the summary's text that show these.
void add_task_load(text_page& page, const timeline& axis, const summary& report);
void add_task_waits(text_page& page, const timeline& axis, const summary& report);
void add_fault_section(text_page& page, const summary& report);

}  // namespace flatring::host
