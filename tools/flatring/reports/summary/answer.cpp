// SPDX-License-Identifier: MIT
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "reports/summary/output.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_answer_name = 40;

struct call_lengths {
  std::string name;
  uint64_t count = 0;
  uint64_t median = 0;
  uint64_t longest = 0;
  bool is_estimate = false;  // the median
};

std::string describe_calls(const call_lengths& calls, time_unit unit, std::string_view which) {
  const time_scale scale(unit, static_cast<double>(calls.median));
  const std::string name = shortened(calls.name, max_answer_name);
  if (calls.count == 1) {
    return fmt::format("{} takes {} in the only call{}.", name, scale(calls.longest), which);
  }
  return fmt::format("{} takes {}{} at the median and {} at worst, over {} calls{}.", name,
                     calls.is_estimate ? "about " : "", scale(calls.median), scale(calls.longest),
                     grouped(calls.count), which);
}

// The main span is the one that the firmware spends most time in, not counting its waits.
std::string describe_main_span(const summary& report, const lifetime_report& lifetime) {
  const auto main = std::ranges::max_element(report.rows, {}, [](const summary_row& row) {
    return std::pair(saturate(wide_int{row.total} - row.preempted - row.blocked), row.has_children);
  });
  const bool has_rows = main != report.rows.end();
  if (!report.health.whole() && !lifetime.rows.empty()) {
    auto counted = lifetime.rows.begin();
    // The device's totals include waits, so the events choose where they know of any.
    if (has_rows && !report.tasks.empty()) {
      counted = std::ranges::find(lifetime.rows, main->name, &lifetime_row::name);
    }
    if (counted != lifetime.rows.end()) {
      return describe_calls({counted->name, counted->count, counted->p50.value, counted->max,
                             counted->p50.low != counted->p50.high},
                            report.unit, " that the device counted");
    }
  }
  if (!has_rows) return "";
  return describe_calls({main->name, main->count, main->p50, main->max, main->error_percent != 0},
                        report.unit, report.health.whole() ? "" : " that the capture kept");
}

}  // namespace

std::vector<std::string> summary_answer(const summary& report, const lifetime_report& lifetime) {
  std::vector<std::string> sentences;
  if (!report.faults.empty()) {
    const fault_row& fault = report.faults.front();
    sentences.push_back(fmt::format("The firmware faulted in {}, at {:#x}{}{}.", fault.task,
                                    fault.pc, fault.function.empty() ? "" : " in ",
                                    fault.function));
  }
  if (report.health.dead_clock) return sentences;
  const std::string main = describe_main_span(report, lifetime);
  if (!main.empty()) sentences.push_back(main);
  if (report.rows.size() > 1 && report.traced_time != 0) {
    const summary_row& hottest = report.rows.front();
    sentences.push_back(fmt::format("The hottest is {}{}, with {} of the traced time.",
                                    shortened(hottest.name, max_answer_name),
                                    hottest.has_children ? " itself" : "",
                                    percent_text(percent(hottest.self, report.traced_time))));
  }
  return sentences;
}

}  // namespace flatring::host
