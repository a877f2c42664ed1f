// SPDX-License-Identifier: MIT
#include <fmt/core.h>

#include <algorithm>

#include "reports/check/check.hpp"
#include "support/json.hpp"

namespace flatring::host {
namespace {

const char* result_name(budget_result result) {
  switch (result) {
    case budget_result::met: return "met";
    case budget_result::exceeded: return "exceeded";
    case budget_result::absent: return "absent";
    case budget_result::uncertain: return "uncertain";
  }
  return "";
}

std::string title_of(const budget& wanted) {
  return wanted.name + "." + figure_name(wanted.figure);
}

// A figure that is just over its limit must not look equal to it.
std::string amount(const checked_budget& row, double number) {
  const budget& wanted = row.wanted;
  if (!wanted.unit) return grouped(static_cast<uint64_t>(number)) + " B";
  const auto limit = static_cast<double>(wanted.limit);
  const time_scale scale(*wanted.unit, limit);
  const bool alike = row.measured && *row.measured != limit && scale(*row.measured) == scale(limit);
  return alike ? fmt::format("{} {}", number, unit_name(*wanted.unit)) : scale(number);
}

}  // namespace

std::string check_text(const check_report& report, text_page page) {
  page.section("Budgets", report.budgets, {left("name"), {"measured"}, {"limit"}, {"of"}, left("")},
               [](const checked_budget& row) {
                 return cells{title_of(row.wanted), row.measured ? amount(row, *row.measured) : "-",
                              amount(row, static_cast<double>(row.wanted.limit)),
                              grouped(row.count), result_name(row.result)};
               });
  page.title(report.passed() ? "Passed: every budget is met" : "Failed");
  for (const checked_budget& row : report.budgets) {
    if (row.result == budget_result::met) continue;
    std::string text = title_of(row.wanted) + ": ";
    if (row.result == budget_result::exceeded) {
      text += fmt::format("{} is over {}{}", amount(row, row.measured.value_or(0)),
                          amount(row, static_cast<double>(row.wanted.limit)),
                          row.reason.empty() ? "" : "; ");
    }
    if (row.result == budget_result::uncertain) text += "a miss may be hidden: ";
    page.sentence(text + row.reason + ".", "  - ");
  }
  return page.text();
}

std::string check_json(const check_report& report) {
  json_writer out;
  out.object([&] {
    out.field("passed", report.passed());
    out.key("limits").array([&] {
      for (const checked_budget& row : report.budgets) {
        out.object([&] {
          out.field("name", row.wanted.name);
          out.field("figure", figure_name(row.wanted.figure));
          out.field("unit", row.wanted.unit ? unit_name(*row.wanted.unit) : "bytes");
          out.field("limit", row.wanted.limit);
          if (row.measured) out.field("measured", *row.measured);
          out.field("count", row.count);
          out.field("result", result_name(row.result));
          if (!row.reason.empty()) out.field("reason", row.reason);
        });
      }
    });
  });
  return std::string(out.text()) + '\n';
}

}  // namespace flatring::host
