// SPDX-License-Identifier: MIT
#include "time/run_extents.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "support/arithmetic.hpp"

namespace flatring::host {
namespace {

// What one task did in one run, or in all runs of a name.
struct task_share {
  interval time{UINT64_MAX, 0};
  bool has_layers = false;
  uint64_t total = 0;

  bool operator<(const task_share& other) const {
    return std::tie(has_layers, total) < std::tie(other.has_layers, other.total);
  }
};

using task_shares = std::map<uint16_t, task_share>;

std::vector<task_shares> shares_by_run(const timeline& axis, size_t trace_index) {
  const trace& source = axis.traces()[trace_index];
  std::vector<task_shares> runs(source.runs.size());
  std::map<uint16_t, std::pair<uint32_t, interval>> latest;  // each task's, and in the run before
  for (size_t position = 0; position < source.events.size(); ++position) {
    const event& item = source.events[position];
    if (!item.has_duration() || !item.timed || item.context || item.in_interrupt() ||
        item.run >= runs.size()) {
      continue;
    }
    const interval time = axis.of(trace_index, position);
    if (time.place != placement::on_axis) continue;
    auto& [last_run, earlier] = latest.try_emplace(item.task, item.run, interval{}).first->second;
    if (last_run != item.run) earlier = runs[std::exchange(last_run, item.run)][item.task].time;
    // A span that holds earlier runs, such as one around the main loop, is not this run's.
    if (earlier.end > earlier.start && time.start <= earlier.start && time.end >= earlier.end)
      continue;
    task_share& share = runs[item.run][item.task];
    share.time = {std::min(share.time.start, time.start), std::max(share.time.end, time.end)};
    share.has_layers |= item.instruction >= 0;
  }
  for (task_shares& shares : runs) {
    std::erase_if(shares, [](const auto& it) { return it.second.time.start > it.second.time.end; });
  }
  return runs;
}

// The task that had the processor at `time`. None at the very tick of a switch, where it may be
// any that was switched in or out then.
std::optional<uint16_t> task_at(const schedule& plan, uint64_t time) {
  const auto own = std::ranges::upper_bound(plan.turns(), time, {}, &turn::end);
  if (own == plan.turns().end() || own->start >= time) return std::nullopt;
  return own->task;
}

}  // namespace

std::vector<std::optional<run_extent>> run_extents(const timeline& axis, size_t trace_index,
                                                   const schedule& plan) {
  const std::vector<run>& runs = axis.traces()[trace_index].runs;
  const std::vector<task_shares> by_run = shares_by_run(axis, trace_index);
  std::map<string_id, task_shares> by_name;
  for (size_t index = 0; index < runs.size(); ++index) {
    for (const auto& [task, share] : by_run[index]) {
      task_share& sum = by_name[runs[index].name][task];
      sum.has_layers |= share.has_layers;
      add_saturating(sum.total, share.time.duration());
    }
  }

  std::vector<std::optional<run_extent>> extents(runs.size());
  for (size_t index = 0; index < runs.size(); ++index) {
    const task_shares& shares = by_run[index];
    if (shares.empty()) continue;
    const std::optional<uint64_t> ticks = runs[index].start;
    const uint64_t began = ticks ? axis.at(trace_index, *ticks) : UINT64_MAX;
    std::optional<uint16_t> owner = ticks ? task_at(plan, began) : std::nullopt;
    if (!owner || !shares.contains(*owner)) {
      owner = std::ranges::max_element(by_name[runs[index].name], std::less{},
                                       &task_shares::value_type::second)
                  ->first;
    }
    const auto own = shares.find(*owner);
    if (own == shares.end()) continue;
    extents[index] = {*owner,
                      {std::min(began, own->second.time.start), own->second.time.end},
                      own->second.time.start};
  }
  return extents;
}

}  // namespace flatring::host
