// SPDX-License-Identifier: MIT
#include "reports/summary/tasks.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <utility>

namespace flatring::host {
namespace {

// A wait counts as an inversion from this share of the waiting task's longest span.
constexpr uint64_t notable_parts = 20;

std::map<uint16_t, uint64_t> longest_spans(const timeline& axis, size_t trace_index) {
  const std::vector<event>& events = axis.traces()[trace_index].events;
  std::map<uint16_t, uint64_t> longest;
  for (size_t position = 0; position < events.size(); ++position) {
    if (!is_measured(events[position]) || events[position].given_times) continue;
    uint64_t& known = longest[events[position].task];
    known = std::max(known, axis.of(trace_index, position).duration());
  }
  return longest;
}

// The wait that a less urgent task caused, with how often that task did so for that object.
std::optional<inversion_row> worst_inversion(const trace& source, uint16_t task,
                                             const std::vector<task_wait>& waits,
                                             const std::vector<turn>& turns) {
  const int32_t own = priority_of(source, task);
  const task_wait* worst = nullptr;
  for (const task_wait& wait : waits) {
    if (!wait.blocked || wait.holder < 0 || wait.holder == task) continue;
    if (worst != nullptr && wait.end - wait.start <= worst->end - worst->start) continue;
    const int32_t other = priority_of(source, wait.holder);
    if (other < own || (other == 0 && own == 0)) worst = &wait;
  }
  if (worst == nullptr) return std::nullopt;
  const auto holder = static_cast<uint16_t>(worst->holder);
  inversion_row row{task_name(source, task), task_name(source, holder),
                    source.strings[worst->object]};
  row.priorities_known = own != priority_of(source, holder);
  row.run = worst->run < source.runs.size() ? source.runs[worst->run].number : 0;
  row.longest = worst->end - worst->start;
  row.count = std::ranges::count_if(waits, [&](const task_wait& wait) {
    return wait.holder == worst->holder && wait.object == worst->object;
  });
  for_each_within(turns, {worst->start, worst->end},
                  [&](const turn& ran, uint64_t from, uint64_t to) {
                    if (ran.task == holder) row.holder_ran += to - from;
                  });
  return row;
}

}  // namespace

void add_task_rows(summary& report, const timeline& axis, size_t trace_index, const schedule& plan,
                   const std::vector<turn>& turns) {
  const trace& source = axis.traces()[trace_index];
  std::map<uint16_t, task_row> rows;
  uint64_t known = 0;
  for (const turn& ran : turns) {
    rows[ran.task].running += ran.end - ran.start;
    known += ran.end - ran.start;
  }
  const std::map<uint16_t, uint64_t> longest = longest_spans(axis, trace_index);
  for (const auto& [task, history] : plan.tasks()) {
    task_row& row = rows[task];
    for (const task_wait& wait : history.waits) {
      (wait.blocked ? row.blocked : row.preempted) += wait.end - wait.start;
    }
    const auto span = longest.find(task);
    const std::optional<inversion_row> found = worst_inversion(source, task, history.waits, turns);
    if (found &&
        found->longest > (span != longest.end() ? span->second : known / 5) / notable_parts) {
      report.inversions.push_back(*found);
    }
  }
  for (const task_state_detail& state : source.task_states) {
    const auto row = rows.find(state.subject);
    if (state.change != task_change::stack || state.stack_headroom < 0 || row == rows.end())
      continue;
    std::optional<int32_t>& least = row->second.stack_headroom;
    least = std::min(least.value_or(INT32_MAX), state.stack_headroom);
  }

  const size_t first = report.tasks.size();
  for (auto& [task, row] : rows) {
    row.task = task;
    row.name = task_name(source, task);
    row.trace_index = trace_index;
    row.percent = percent(row.running, known);
    if (const task_facts* facts = facts_of(source, task)) {
      row.idle = facts->idle;
      row.priority = facts->priority;
    }
    report.tasks.push_back(std::move(row));
  }
  std::ranges::stable_sort(std::span(report.tasks).subspan(first), std::greater{},
                           &task_row::running);
}

void add_interrupt_rows(summary& report, const timeline& axis, size_t trace_index,
                        const nesting& tree) {
  struct rhythm {
    interrupt_row row;
    uint64_t last_start = 0;
    size_t gaps_before = SIZE_MAX;  // the last one
    uint64_t sum = 0;
  };
  const trace& source = axis.traces()[trace_index];
  const std::vector<gap>& gaps = source.health.gaps;
  std::map<std::pair<uint16_t, string_id>, rhythm> handlers;
  size_t gaps_before = 0;
  for (size_t position = 0; position < source.events.size(); ++position) {
    const event& item = source.events[position];
    if (!item.in_interrupt() || !is_measured(item) || !timed_here(item) ||
        tree.parent[position] != no_parent) {
      continue;
    }
    while (gaps_before < gaps.size() && gaps[gaps_before].position <= position) ++gaps_before;
    rhythm& own = handlers[{item.task, item.name}];
    interrupt_row& row = own.row;
    if (row.count++ == 0) row.name = label(source, item);
    const uint64_t start = axis.of(trace_index, position).start;
    if (std::exchange(own.gaps_before, gaps_before) == gaps_before && start >= own.last_start) {
      const uint64_t period = start - own.last_start;
      row.period_min = row.periods++ == 0 ? period : std::min(row.period_min, period);
      row.period_max = std::max(row.period_max, period);
      add_saturating(own.sum, period);
    }
    own.last_start = start;
  }
  for (auto& [key, own] : handlers) {
    interrupt_row& row = own.row;
    row.task = key.first;
    row.trace_index = trace_index;
    if (row.periods != 0) {
      row.period_mean = static_cast<double>(own.sum) / static_cast<double>(row.periods);
    }
    report.interrupts.push_back(std::move(row));
  }
}

}  // namespace flatring::host
