// SPDX-License-Identifier: MIT
#include "reports/part/choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/error.hpp"
#include "support/integers.hpp"
#include "support/quantity.hpp"

namespace flatring::host {
namespace {

constexpr size_t task_numbers = size_t{UINT16_MAX} + 1;
constexpr size_t max_names_offered = 8;

std::optional<std::pair<uint64_t, uint64_t>> number_range(std::string_view text) {
  const size_t dash = text.find('-');
  const auto first = parse_integer<uint64_t>(text.substr(0, dash));
  const auto last = dash == text.npos ? first : parse_integer<uint64_t>(text.substr(dash + 1));
  if (!first || !last) return std::nullopt;
  if (*last < *first) throw error("--run {}: give the lower number first", text);
  return std::pair(*first, *last);
}

uint64_t place_time(const char* option, const std::string& text, const timeline& axis,
                    size_t trace_index) {
  const std::optional<given_time> time = parse_time(text == "0" ? "0ticks" : text);
  if (!time) throw error("{} {}: give a time such as {}", option, text, time_examples);
  if (time->count == 0 || time->unit == axis.unit()) return time->count;
  if (time->unit == time_unit::ticks) return axis.at(trace_index, time->count);
  throw error("{} {}: the trace states no clock rate; give ticks, or --clock-hz", option, text);
}

std::set<uint16_t> tasks_of(const trace& source) {
  std::vector<bool> seen(task_numbers);
  std::set<uint16_t> tasks;
  for (const event& item : source.events) {
    if (!seen[item.task]) tasks.insert(item.task);
    seen[item.task] = true;
  }
  return tasks;
}

std::string some_of(const std::set<std::string>& names) {
  std::vector<std::string> shown(names.begin(), names.end());
  if (shown.size() > max_names_offered) {
    shown.resize(max_names_offered);
    shown.emplace_back("...");
  }
  return fmt::format("{}", fmt::join(shown, ", "));
}

}  // namespace

part_choice::part_choice(const part_options& options, const timeline& axis, size_t trace_index)
    : run_range(number_range(options.run)), tasks(task_numbers, options.task.empty()) {
  const trace& source = axis.traces()[trace_index];
  for (const run& block : source.runs) {
    runs.push_back(run_range ? block.number >= run_range->first && block.number <= run_range->second
                             : options.run.empty() || source.strings[block.name] == options.run);
  }
  if (!options.task.empty()) {
    const std::optional<uint64_t> number = parse_integer<uint64_t>(options.task);
    for (const uint16_t task : tasks_of(source)) {
      tasks[task] = number ? task == *number : task_name(source, task) == options.task;
    }
  }
  if (!options.from.empty()) from = place_time("--from", options.from, axis, trace_index);
  if (!options.to.empty()) to = place_time("--to", options.to, axis, trace_index);
  if (to < from) throw error("--to {} is before --from {}", options.to, options.from);
}

std::string describe_part(const part_options& options) {
  std::string text;
  for (const auto& [option, value] :
       {std::pair("--run", options.run), std::pair("--task", options.task),
        std::pair("--from", options.from), std::pair("--to", options.to)}) {
    if (!value.empty()) text += fmt::format("{}{} {}", text.empty() ? "" : " ", option, value);
  }
  return text;
}

void part_offer::add(const timeline& axis) {
  unit_ = axis.unit();
  for (size_t index = 0; index < axis.traces().size(); ++index) {
    const trace& source = axis.traces()[index];
    for (const run& block : source.runs) {
      if (run_names_.size() <= max_names_offered) run_names_.insert(source.strings[block.name]);
      numbers_ = {std::min(numbers_.start, block.number), std::max(numbers_.end, block.number)};
    }
    for (const uint16_t task : tasks_of(source)) task_names_.insert(task_name(source, task));
    for (size_t position = 0; position < source.events.size(); ++position) {
      const interval time = axis.of(index, position);
      if (time.place != placement::on_axis) continue;
      times_ = {std::min(times_.start, time.start), std::max(times_.end, time.end)};
    }
  }
}

std::string part_offer::describe() const {
  if (times_.end < times_.start) return "the capture holds no event";
  return fmt::format("the capture has runs {}-{} ({}), tasks {}, and times from {}{} to {}{}",
                     numbers_.start, numbers_.end, some_of(run_names_), some_of(task_names_),
                     times_.start, unit_name(unit_), times_.end, unit_name(unit_));
}

}  // namespace flatring::host
