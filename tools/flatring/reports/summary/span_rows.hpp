// SPDX-License-Identifier: MIT
//
// Gathers the figures of each span name.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "reports/span_index.hpp"
#include "reports/summary/durations.hpp"
#include "reports/summary/summary.hpp"
#include "support/arithmetic.hpp"
#include "time/nesting.hpp"

namespace flatring::host {

struct measured_span {
  uint32_t name = 0;
  uint64_t duration = 0;
  uint64_t self = 0;
  bool recursive = false;
  uint64_t run = 0;  // another number for each run of each trace, from 1
  bool run_is_complete = false;
  bool nothing_missing_before = false;
};

class span_rows {
 public:
  explicit span_rows(duration_store& durations) : store_(&durations) {}

  [[gnu::always_inline]] void add(const measured_span& span) {
    tally& row = grown_to(rows_, span.name);
    if (row.run != span.run) begin_run(row, span);
    row.durations->add(span.duration);
    add_saturating(row.self, span.self);
    if (!span.recursive) add_saturating(row.run_total, span.duration);
  }

  void add_time_out(uint32_t name, const time_out& out) {
    tally& row = grown_to(rows_, name);
    add_saturating(row.out.preempted, out.preempted);
    add_saturating(row.out.blocked, out.blocked);
  }

  void mark_as_parent(uint32_t name) { grown_to(rows_, name).has_children = true; }

  // For a run that began in an earlier batch, and turns out to be incomplete.
  void leave_out_run(uint64_t run);

  // Largest self time first.
  std::vector<summary_row> finish(const name_index& names) &&;

 private:
  struct tally {
    duration_series* durations = nullptr;
    uint64_t self = 0;
    uint64_t run = 0;
    time_out out;
    uint64_t run_total = 0;
    uint64_t total = 0;  // without the current run
    run_spread per_run;
    double squared_deviations = 0;
    bool run_is_complete = false;
    bool run_is_first = false;
    bool has_children = false;

    void end_run();
  };

  void begin_run(tally& row, const measured_span& span);

  duration_store* store_;
  std::vector<tally> rows_;
};

// Sums counters: those of dispatches for each kernel and instruction, the others by name.
class counter_tally {
 public:
  void add(const trace& source, const nesting& tree);
  std::vector<counter_row> rows() const;

 private:
  // By instruction, kernel and counter.
  std::map<std::tuple<int32_t, std::string, std::string>, counter_row> rows_;
};

}  // namespace flatring::host
