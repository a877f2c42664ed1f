// SPDX-License-Identifier: MIT
#include "reports/summary/breakdown.hpp"

#include <functional>

namespace flatring::host {
namespace {

constexpr size_t max_hotspots = 10;

uint64_t time_covered(std::vector<interval>& intervals) {
  if (!std::ranges::is_sorted(intervals, {}, &interval::start)) {
    std::ranges::sort(intervals, {}, &interval::start);
  }
  uint64_t covered = 0;
  uint64_t until = 0;
  for (const interval& time : intervals) {
    if (time.end > until) covered += time.end - std::max(time.start, until);
    until = std::max(until, time.end);
  }
  return covered;
}

void add_copies(copy_row& row, uint64_t count, uint64_t bytes, uint64_t time) {
  row.count += count;
  add_saturating(row.bytes, bytes);
  add_saturating(row.time, time);
}

}  // namespace

void breakdown_tally::begin_shard(size_t trace_index) {
  trace_index_ = trace_index;
  layers_.select(axis_.traces()[trace_index]);
  shard_ = {};
  shard_agents_.clear();
  shard_copies_.clear();
}

void breakdown_tally::add_dispatch(size_t position, const event& item, const interval& time) {
  const trace& source = axis_.traces()[trace_index_];
  agent_work& work = shard_agents_[source.dispatches[item.detail].agent];
  work.dispatches.push_back(time);
  if (time.place == placement::on_axis) return shard_.include(time);
  // When it ran is not known. The span that logged it is the best guess.
  work.unaligned.include(time);
  const uint32_t holder = axis_.logged_in(trace_index_, position);
  if (holder != no_parent) shard_.include(axis_.of(trace_index_, holder));
}

void breakdown_tally::add_copy(const event& item, const interval& time) {
  const copy_detail& copy = axis_.traces()[trace_index_].copies[item.detail];
  add_copies(shard_copies_[{copy.source_agent, copy.destination_agent}], 1, copy.size,
             time.duration());
  shard_.include(time);
}

void breakdown_tally::end_shard() {
  const trace& source = axis_.traces()[trace_index_];
  uint64_t runtime = shard_.length();
  for (const auto& [id, work] : shard_agents_) runtime = std::max(runtime, work.unaligned.length());
  all_shards_.include(shard_);
  longest_shard_ = std::max(longest_shard_, runtime);
  add_saturating(sum_of_shards_, runtime);

  for (auto& [id, work] : shard_agents_) {
    const std::string name = agent_name(source, id);
    const uint64_t busy = std::min(time_covered(work.dispatches), runtime);
    agent_row& row = agents_[name];
    row.name = name;
    row.dispatches += work.dispatches.size();
    add_saturating(row.busy, busy);
    add_saturating(row.idle, runtime - busy);
  }
  for (const auto& [route, copies] : shard_copies_) {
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
  if (axis_.traces().size() > 1 && sum_of_shards_ > 0) result.normalized_runtime = sum_of_shards_;
  const uint64_t whole = result.normalized_runtime.value_or(result.total_runtime);
  result.kernel_percent = percent(result.total_kernel_time, whole);
  result.memcpy_percent = percent(result.total_memcpy_time, whole);
  result.overhead_percent = percent(
      saturate(wide_int{whole} - result.total_kernel_time - result.total_memcpy_time), whole);
  return result;
}

void breakdown_tally::finish(const name_index& names, summary& report) {
  report.breakdown = breakdown();
  for (uint32_t name = 0; name < by_name_.size(); ++name) {
    const calls& kernel = by_name_[name];
    if (kernel.count == 0) continue;
    report.hotspots.push_back({names[name], kernel.count, kernel.total, kernel.min, kernel.max});
  }
  report.instructions = std::move(layers_).finish(names, report.breakdown.total_kernel_time);
  std::ranges::stable_sort(report.hotspots, std::greater{}, &kernel_row::total);
  report.hotspots.resize(std::min(report.hotspots.size(), max_hotspots));
  for (const auto& [name, row] : agents_) report.agents.push_back(row);
  for (const auto& [route, row] : copies_) report.copies.push_back(row);
}

}  // namespace flatring::host
