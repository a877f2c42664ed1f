// SPDX-License-Identifier: MIT
//
// Gathers the figures of each span name.
#pragma once

#include <cstdint>
#include <vector>

#include <map>
#include <string>
#include <tuple>
#include "reports/span_index.hpp"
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

// Sets the count, the mean, the extremes and the percentiles. There must be a duration.
void set_distribution(summary_row& row, std::vector<uint64_t> durations);

class span_rows {
 public:
  [[gnu::always_inline]] void add(const measured_span& span) {
    tally& row = grown_to(rows_, span.name);
    if (row.run != span.run) row.begin_run(span);
    row.durations.push_back(span.duration);
    add_saturating(row.self, span.self);
    if (!span.recursive) add_saturating(row.run_total, span.duration);
  }

  void add_time_out(uint32_t name, const time_out& out) {
    tally& row = grown_to(rows_, name);
    add_saturating(row.out.preempted, out.preempted);
    add_saturating(row.out.blocked, out.blocked);
  }

  void mark_as_parent(uint32_t name) { grown_to(rows_, name).has_children = true; }

  // Largest self time first.
  std::vector<summary_row> finish(const name_index& names) &&;

 private:
  struct tally {
    std::vector<uint64_t> durations;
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

    void begin_run(const measured_span& span);
    void end_run();
  };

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
