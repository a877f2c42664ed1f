// SPDX-License-Identifier: MIT
//
// What changed in time and memory between two captures, and whether that passes a limit.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/runs.hpp"
#include "reports/diff/noise.hpp"
#include "reports/diff/time_samples.hpp"
#include "support/text_page.hpp"

namespace flatring::host {

enum class trend : uint8_t { same, more, less, added, removed };

// What a row's figures are of.
enum class subject : uint8_t {
  total,       // the self time of all spans in a run
  operation,   // an operator's self time
  memory,      // an allocator's peak
  whole_run,   // from a run's start to its end
  whole_span,  // the duration of a span that no other holds
  interrupts,  // the time in handlers, for each run
  hang,  // how long a span has been open, beside the longest that the base leads one to expect
  lifetime_mean,  // of the durations that the device counted itself
  lifetime_p99,
};

struct diff_row {
  subject kind = subject::operation;
  operator_key key;
  measured_change figures = {};
  trend outcome = trend::same;
  bool per_call = false;      // otherwise per run
  both<double> calls = {};    // in a run; or in the capture, where `per_call`
  double reference = 0;       // what the limit is a share of: the base figure, children included
  std::string new_name = {};  // of a kind of run that was renamed
  bool at_least = false;      // the new figure is from runs that lost events
  bool over_limit = false;

  bool is_paired() const { return outcome != trend::added && outcome != trend::removed; }

  // None where the base figure is 0.
  std::optional<double> percent_change() const {
    if (figures.before == 0) return std::nullopt;
    return 100 * figures.difference() / figures.before;
  }

  // As in "conv #3" or "run infer".
  std::string title() const;
};

enum class gate_outcome : uint8_t { passed, failed, inconclusive };

struct diff_report {
  time_unit unit = time_unit::ticks;
  std::optional<double> limit_percent;
  both<run_counts> runs;
  std::vector<diff_row> totals;     // by kind of run
  std::vector<diff_row> whole;      // of runs, outermost spans, interrupts and hangs
  std::vector<diff_row> operators;  // culprits, then changes, largest first
  std::vector<diff_row> memory;     // the last has no name if it is the sum of the others
  std::vector<diff_row> lifetime;   // ordered as the operators are
  // These are whole sentences.
  std::vector<std::string> obstacles;  // why the times cannot be judged; any of them fails
  std::vector<std::string> unsettled;  // why a pass would not be certain
  std::vector<std::string> warnings;

  // The rows that fail the gate. A whole time is left out where a self time already explains it.
  std::vector<const diff_row*> culprits() const;
  gate_outcome outcome() const;
};

// The two timelines must have the same unit.
diff_report diff_captures(const timeline& base, const timeline& changed,
                          std::optional<double> limit_percent);

// For people and for scripts.
std::string diff_text(const both<std::string>& files, const diff_report& report, text_page page);

std::string diff_json(const diff_report& report);

}  // namespace flatring::host
