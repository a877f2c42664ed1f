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

}  // namespace

void task_tally::add_wait(task_figures& task, const trace& source, const task_wait& wait,
                          const std::vector<turn>& turns) {
  (wait.blocked ? task.row.blocked : task.row.preempted) += wait.end - wait.start;
  if (!wait.blocked || wait.holder < 0 || wait.holder == task.row.task) return;
  // The end of a batch cuts a wait in two.
  std::optional<held_wait>& latest = task.latest;
  if (!latest || latest->wait.end != wait.start || latest->wait.holder != wait.holder ||
      latest->wait.object != wait.object || wait.start != turns.front().start) {
    latest = {wait, wait.run < source.runs.size() ? source.runs[wait.run].number : 0};
    ++task.waits[{wait.holder, wait.object}];
  }
  latest->wait.end = wait.end;
  for_each_within(turns, {wait.start, wait.end}, [&](const turn& ran, uint64_t from, uint64_t to) {
    if (ran.task == wait.holder) latest->holder_ran += to - from;
  });

  const uint64_t length = wait.end - latest->wait.start;
  if (length <= task.inversion.longest) return;
  const int32_t own = priority_of(source, task.row.task);
  const int32_t other = priority_of(source, wait.holder);
  if (other >= own && (other != 0 || own != 0)) return;
  task.worst = latest;
  task.inversion = {task.row.name,
                    task_name(source, static_cast<uint16_t>(wait.holder)),
                    source.strings[wait.object],
                    own != other,
                    latest->run,
                    length,
                    latest->holder_ran};
}

void task_tally::add_turns(const timeline& axis, size_t index, const schedule& plan,
                           const interval& kernel_time) {
  const trace& source = axis.traces()[index];
  const std::vector<turn> turns = who_ran(axis, index, plan);
  for (const auto& [number, history] : plan.tasks()) tasks_.try_emplace(number);
  for (const turn& ran : turns) {
    tasks_[ran.task].row.running += ran.end - ran.start;
    known_ += ran.end - ran.start;
  }
  const bool more_kernels = std::exchange(last_kernel_end_, kernel_time.end) != kernel_time.end;
  for (auto& [number, task] : tasks_) {
    task.row.task = number;
    task.row.name = task_name(source, number);
    if (const task_facts* facts = facts_of(source, number)) {
      task.row.idle = facts->idle;
      task.row.priority = facts->priority;
    }
    if (more_kernels) task.among_kernels += std::exchange(task.after_kernels, 0);
  }
  for_each_within(turns, kernel_time, [&](const turn& ran, uint64_t from, uint64_t to) {
    tasks_[ran.task].among_kernels += to - from;
  });
  for_each_within(turns, {kernel_time.end != 0 ? kernel_time.end : UINT64_MAX, UINT64_MAX},
                  [&](const turn& ran, uint64_t from, uint64_t to) {
                    tasks_[ran.task].after_kernels += to - from;
                  });

  for (const auto& [number, history] : plan.tasks()) {
    for (const task_wait& wait : history.waits) add_wait(tasks_[number], source, wait, turns);
  }
  for (const task_state_detail& state : source.task_states) {
    const auto task = tasks_.find(state.subject);
    if (state.change != task_change::stack || state.stack_headroom < 0 || task == tasks_.end())
      continue;
    std::optional<int32_t>& least = task->second.row.stack_headroom;
    least = std::min(least.value_or(INT32_MAX), state.stack_headroom);
  }
}

void task_tally::add_interrupts(const timeline& axis, size_t index, const nesting& tree,
                                const batch& facts) {
  const trace& source = axis.traces()[index];
  const std::vector<gap>& gaps = source.health.gaps;
  size_t gaps_before = facts.earlier_gaps;
  for (size_t position = 0; position < source.events.size(); ++position) {
    const event& item = source.events[position];
    if (!item.in_interrupt() || !is_measured(item) || !timed_here(item) ||
        tree.parent[position] != no_parent) {
      continue;
    }
    const span_fragment* fragment = facts.fragment_at(position);
    if (fragment != nullptr && !fragment->is_first) continue;
    while (gaps_before < gaps.size() && gaps[gaps_before].position <= position) ++gaps_before;
    rhythm& own = handlers_[{item.task, item.name}];
    interrupt_row& row = own.row;
    if (row.count++ == 0) row.name = label(source, item);
    const uint64_t start = axis.of(index, position).start;
    if (std::exchange(own.gaps_before, gaps_before) == gaps_before && start >= own.last_start) {
      const uint64_t period = start - own.last_start;
      row.period_min = row.periods++ == 0 ? period : std::min(row.period_min, period);
      row.period_max = std::max(row.period_max, period);
      add_saturating(own.sum, period);
    }
    own.last_start = start;
  }
}

void task_tally::add_inversion(summary& report, const task_figures& task) const {
  const auto longest = longest_spans_.find(task.row.task);
  const uint64_t scale = longest != longest_spans_.end() ? longest->second : known_ / 5;
  if (!task.worst || task.inversion.longest <= scale / notable_parts) return;
  report.inversions.push_back(task.inversion);
  report.inversions.back().count =
      task.waits.at({task.worst->wait.holder, task.worst->wait.object});
}

void task_tally::add_to(summary& report) const {
  const size_t first = report.tasks.size();
  for (const auto& [number, task] : tasks_) {
    task_row& row = report.tasks.emplace_back(task.row);
    row.trace_index = trace_index_;
    row.percent = percent(row.running, known_);
    add_inversion(report, task);
    if (kernel_tasks_.contains(number)) continue;
    add_saturating(row.idle ? report.breakdown.idle_time : report.breakdown.other_time,
                   task.among_kernels);
  }
  std::ranges::stable_sort(std::span(report.tasks).subspan(first), std::greater{},
                           &task_row::running);
  for (const auto& [key, own] : handlers_) {
    interrupt_row& row = report.interrupts.emplace_back(own.row);
    row.task = key.first;
    row.trace_index = trace_index_;
    if (row.periods != 0) {
      row.period_mean = static_cast<double>(own.sum) / static_cast<double>(row.periods);
    }
  }
}

}  // namespace flatring::host
