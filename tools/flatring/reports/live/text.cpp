// SPDX-License-Identifier: MIT
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "reports/live/live.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_name = 24;      // so that a row fits 80 columns
constexpr size_t table_heading = 3;  // lines, with the blank one before it

using named_row = std::pair<const std::string, live_row>;

void add_task_table(std::string& text, const std::vector<task_row>& tasks, size_t most) {
  if (tasks.empty() || most == 0) return;
  const bool several = tasks.front().trace_index != tasks.back().trace_index;
  text_table table({left("task"), {"load"}, left("")});
  for (const task_row& task : std::span(tasks).first(most)) {
    const std::string stream = several ? fmt::format("#{} ", task.trace_index + 1) : "";
    table.add_row({stream + shortened(task.name, max_name) + (task.idle ? " (idle)" : ""),
                   percent_text(task.percent), share_bar(task.percent)});
  }
  const std::string cut = fmt::format(" ({} of {})", most, tasks.size());
  text += fmt::format("\nLoad so far{}\n{}", most < tasks.size() ? cut : "", table.text(2));
}

}  // namespace

// Of the span that the firmware spends most time in: as a rule the one around an inference.
std::string live_tally::describe_worst(const time_scale& scale) const {
  const auto& [name, row] = *std::ranges::max_element(rows_, {}, [](const named_row& entry) {
    return entry.second.durations.count() != 0 ? entry.second.running + 1 : 0;
  });
  if (row.durations.count() == 0) return "";
  return fmt::format("Worst so far: {} took {} in run {}\n", shortened(name, max_name),
                     scale(row.durations.max()), row.worst_run);
}

void live_tally::add_span_table(std::string& text, const time_scale& scale, size_t most) const {
  std::vector<const named_row*> hottest;
  uint64_t whole = 0;
  for (const named_row& entry : rows_) {
    add_saturating(whole, entry.second.self);
    if (entry.second.durations.count() != 0) hottest.push_back(&entry);
  }
  std::ranges::stable_sort(hottest, std::greater{},
                           [](const named_row* entry) { return entry->second.self; });
  const size_t all = hottest.size();
  hottest.resize(std::min(all, most));
  if (hottest.empty()) return;

  text_table table({left("name"), {"count"}, {"p50"}, {"p99"}, {"max"}, {"self"}, left("")});
  double error = 0;
  for (const named_row* entry : hottest) {
    const duration_statistics& durations = entry->second.durations;
    const ranked_duration p50 = durations.percentile(50);
    const ranked_duration p99 = durations.percentile(99);
    error = std::max({error, p50.error_percent(), p99.error_percent()});
    const double share = percent(entry->second.self, whole);
    table.add_row({shortened(entry->first, max_name), grouped(durations.count()),
                   scale.number(p50.value), scale.number(p99.value), scale.number(durations.max()),
                   percent_text(share), share_bar(share)});
  }
  text += fmt::format("\nHottest spans ({}", scale.name());
  if (hottest.size() < all) text += fmt::format("; {} of {}", hottest.size(), all);
  if (error != 0) text += "; percentiles within " + percent_text(std::ceil(error * 10) / 10);
  text += ")\n" + table.text(2);
}

// The latest boot first.
std::vector<task_row> live_tally::task_rows() const {
  summary report;
  for (auto entry = tasks_.rbegin(); entry != tasks_.rend(); ++entry) entry->second.add_to(report);
  return std::move(report.tasks);
}

std::vector<std::string> live_tally::lines(size_t most) const {
  double longest = 0;
  for (const auto& [name, row] : rows_) longest = std::max(longest, row.durations.mean());
  const time_scale scale(unit_.value_or(time_unit::ticks), longest);

  std::string text;
  if (!doubts_.empty()) {
    std::vector<std::string_view> codes;
    for (const doubt_code code : doubts_) codes.emplace_back(doubt_name(code));
    text += fmt::format("In doubt: {}; `flatring summary` says why\n", fmt::join(codes, ", "));
  }
  if (missed_spans_ != 0) {
    text +=
        fmt::format("The self time of {} is too short here\n", counted(missed_spans_, "long span"));
  }
  if (!rows_.empty()) text += describe_worst(scale);

  // Where not all rows fit, the tasks get at least two fifths of them.
  const std::vector<task_row> tasks = task_rows();
  const size_t taken =
      static_cast<size_t>(std::ranges::count(text, '\n')) + table_heading * (tasks.empty() ? 1 : 2);
  const size_t room = most - std::min(most, taken);
  const size_t for_tasks =
      std::min(tasks.size(), std::max(room * 2 / 5, room - std::min(room, rows_.size())));
  add_span_table(text, scale, room - for_tasks);
  add_task_table(text, tasks, for_tasks);

  std::vector<std::string> result;
  for (size_t at = 0; at < text.size() && result.size() < most; at += result.back().size() + 1) {
    result.push_back(text.substr(at, text.find('\n', at) - at));
  }
  return result;
}

}  // namespace flatring::host
