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

std::string describe_choices(const timeline& axis) {
  std::set<std::string> run_names;
  std::set<std::string> task_names;
  interval numbers{UINT64_MAX, 0};
  interval times{UINT64_MAX, 0};
  for (size_t index = 0; index < axis.traces().size(); ++index) {
    const trace& source = axis.traces()[index];
    for (const run& block : source.runs) {
      run_names.insert(source.strings[block.name]);
      numbers = {std::min(numbers.start, block.number), std::max(numbers.end, block.number)};
    }
    for (const uint16_t task : tasks_of(source)) task_names.insert(task_name(source, task));
    for (size_t position = 0; position < source.events.size(); ++position) {
      const interval time = axis.of(index, position);
      if (time.place != placement::on_axis) continue;
      times = {std::min(times.start, time.start), std::max(times.end, time.end)};
    }
  }
  if (times.end < times.start) return "the capture holds no event";
  return fmt::format("the capture has runs {}-{} ({}), tasks {}, and times from {}{} to {}{}",
                     numbers.start, numbers.end, some_of(run_names), some_of(task_names),
                     times.start, unit_name(axis.unit()), times.end, unit_name(axis.unit()));
}

}  // namespace flatring::host
