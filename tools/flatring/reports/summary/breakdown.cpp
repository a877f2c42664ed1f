// SPDX-License-Identifier: MIT
#include "reports/summary/breakdown.hpp"

#include <functional>

namespace flatring::host {
namespace {

constexpr size_t max_hotspots = 10;

void add_copies(copy_row& row, uint64_t count, uint64_t bytes, uint64_t time) {
  row.count += count;
  add_saturating(row.bytes, bytes);
  add_saturating(row.time, time);
}

}  // namespace

void breakdown_tally::agent_work::fold_dispatches() {
  if (!std::ranges::is_sorted(dispatches, {}, &interval::start)) {
    std::ranges::sort(dispatches, {}, &interval::start);
  }
  for (const interval& time : dispatches) {
    if (time.end > busy_until) busy += time.end - std::max(time.start, busy_until);
    busy_until = std::max(busy_until, time.end);
  }
  count += dispatches.size();
  dispatches.clear();
}

void breakdown_tally::select(const timeline& axis, size_t index, size_t trace_index) {
  axis_ = &axis;
  index_ = index;
  shard_ = &shards_[trace_index];
  layers_.select(axis.traces()[index]);
}

void breakdown_tally::add_dispatch(size_t position, const event& item, const interval& time) {
  const trace& source = axis_->traces()[index_];
  agent_work& work = shard_->agents[source.dispatches[item.detail].agent];
  work.dispatches.push_back(time);
  if (time.place == placement::on_axis) return shard_->time.include(time);
  // When it ran is not known. The span that logged it is the best guess.
  work.unaligned.include(time);
  const uint32_t holder = axis_->logged_in(index_, position);
  if (holder != no_parent) shard_->time.include(axis_->of(index_, holder));
}

void breakdown_tally::add_copy(const event& item, const interval& time) {
  const copy_detail& copy = axis_->traces()[index_].copies[item.detail];
  add_copies(shard_->copies[{copy.source_agent, copy.destination_agent}], 1, copy.size,
             time.duration());
  shard_->time.include(time);
}

void breakdown_tally::end_batch(bool is_last) {
  for (auto& [id, work] : shard_->agents) work.fold_dispatches();
  if (!is_last) return;
  const trace& source = axis_->traces()[index_];
  uint64_t runtime = shard_->time.length();
  for (const auto& [id, work] : shard_->agents)
    runtime = std::max(runtime, work.unaligned.length());
  all_shards_.include(shard_->time);
  longest_shard_ = std::max(longest_shard_, runtime);
  add_saturating(sum_of_shards_, runtime);

  for (auto& [id, work] : shard_->agents) {
    const std::string name = agent_name(source, id);
    const uint64_t busy = std::min(work.busy, runtime);
    agent_row& row = agents_[name];
    row.name = name;
    row.dispatches += work.count;
    add_saturating(row.busy, busy);
    add_saturating(row.idle, runtime - busy);
  }
  for (const auto& [route, copies] : shard_->copies) {
    const std::pair names(agent_name(source, route.first), agent_name(source, route.second));
    copy_row& row = copies_[names];
    std::tie(row.source, row.destination) = names;
    add_copies(row, copies.count, copies.bytes, copies.time);
  }
}

time_breakdown breakdown_tally::breakdown() const {
  time_breakdown result;
  for (const calls& kernel : by_name_) add_saturating(result.total_kernel_time, kernel.total);
  for (const auto& [route, row] : copies_) add_saturating(result.total_memcpy_time, row.time);
  result.total_runtime = std::max(all_shards_.length(), longest_shard_);
  if (shards_.size() > 1 && sum_of_shards_ > 0) result.normalized_runtime = sum_of_shards_;
  const uint64_t whole = result.normalized_runtime.value_or(result.total_runtime);
  result.kernel_percent = percent(result.total_kernel_time, whole);
  result.memcpy_percent = percent(result.total_memcpy_time, whole);
  result.overhead_percent = percent(
      saturate(wide_int{whole} - result.total_kernel_time - result.total_memcpy_time), whole);
  return result;
}

void breakdown_tally::finish(const name_index& names, summary& report) const {
  report.breakdown = breakdown();
  for (uint32_t name = 0; name < by_name_.size(); ++name) {
    const calls& kernel = by_name_[name];
    if (kernel.count == 0) continue;
    report.hotspots.push_back({names[name], kernel.count, kernel.total, kernel.min, kernel.max});
  }
  report.instructions = layer_tally(layers_).finish(names, report.breakdown.total_kernel_time);
  std::ranges::stable_sort(report.hotspots, std::greater{}, &kernel_row::total);
  report.hotspots.resize(std::min(report.hotspots.size(), max_hotspots));
  for (const auto& [name, row] : agents_) report.agents.push_back(row);
  for (const auto& [route, row] : copies_) report.copies.push_back(row);
}

}  // namespace flatring::host
