// SPDX-License-Identifier: MIT
//
// What changed in time and memory between two captures, and whether that passes a limit.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/diff/noise.hpp"
#include "reports/diff/time_samples.hpp"
#include "reports/summary/summary.hpp"
#include "support/text_page.hpp"

namespace flatring::host {

enum class trend : uint8_t { same, more, less, added, removed };

// Of an operator's self time, a run's time or an allocator's peak.
struct diff_row {
  operator_key key;
  measured_change figures = {};
  trend outcome = trend::same;
  bool per_call = false;    // otherwise per run
  both<double> calls = {};  // in a run; or in the capture, where `per_call`
  double reference = 0;     // what the limit is a share of: the base figure, children included
  bool over_limit = false;

  // None where the base figure is 0.
  std::optional<double> percent_change() const {
    if (figures.before == 0) return std::nullopt;
    return 100 * figures.difference() / figures.before;
  }
};

struct diff_report {
  time_unit unit = time_unit::ticks;
  std::optional<double> limit_percent;
  both<run_counts> runs;
  std::vector<diff_row> totals;        // by the name of the run
  std::vector<diff_row> operators;     // culprits, then changes, largest first
  std::vector<diff_row> memory;        // the last has no name if it is the sum of the others
  std::vector<std::string> obstacles;  // why the times cannot be judged; any of them fails
  std::vector<std::string> warnings;

  bool passed() const;
};

// The two timelines must have the same unit.
diff_report diff_captures(const timeline& base, const timeline& changed,
                          std::optional<double> limit_percent);

// For people and for scripts.
std::string diff_text(const both<std::string>& files, const diff_report& report, text_page page);

std::string diff_json(const diff_report& report);

}  // namespace flatring::host
