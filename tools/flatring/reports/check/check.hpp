// SPDX-License-Identifier: MIT
//
// Holds a capture to absolute budgets of time, period and memory.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "reports/check/periods.hpp"
#include "reports/part/part.hpp"
#include "reports/summary/summary.hpp"
#include "support/quantity.hpp"
#include "support/text_page.hpp"

namespace flatring::host {

enum class budget_figure : uint8_t { max, mean, p50, p90, p99, period, peak };

const char* figure_name(budget_figure figure);

struct budget {
  std::string name;  // of a span, or for a peak, of an allocator
  budget_figure figure = budget_figure::max;
  uint64_t limit = 0;
  std::optional<time_unit> unit = {};  // none for bytes
};

// From "NAME.FIGURE=VALUE". Throws an error that says what is wrong with it.
budget parse_budget(std::string_view text);

enum class budget_result : uint8_t {
  met,
  exceeded,
  absent,     // the name never occurs
  uncertain,  // what was recorded is within the limit, but a miss may be hidden
};

struct checked_budget {
  budget wanted;
  budget_result result = budget_result::absent;
  std::optional<double> measured = {};  // in the budget's unit
  uint64_t count = 0;                   // of the spans, periods or allocations that it rests on
  std::string reason = {};              // a clause, where the figures do not tell it all
  bool is_estimate = false;             // the truth may lie on either side of the limit
};

struct check_report {
  std::vector<checked_budget> budgets;

  bool passed() const;
};

period_meter periods_to_watch(const std::vector<budget>& budgets);

// `figures` and `rhythms` are those of `axis`. `part` is what cutting its traces to a part
// found. Throws where a budget's unit does not fit the clocks.
check_report check_budgets(const timeline& axis, const summary& figures,
                           const period_meter& rhythms, const std::vector<budget>& budgets,
                           const part_outcome& part);

// For people and for scripts.
std::string check_text(const check_report& report, text_page page);
std::string check_json(const check_report& report);

}  // namespace flatring::host
