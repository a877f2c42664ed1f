// SPDX-License-Identifier: MIT
#include "reports/check/periods.hpp"

#include <algorithm>

#include "reports/span_index.hpp"

namespace flatring::host {

void period_meter::restart() {
  for (auto& [name, watched] : watched_) watched = {};
}

void period_meter::add_to(watched_name& watched, const std::string& name, const timeline& axis,
                          size_t index, const batch& facts, uint64_t known_end) {
  const trace& source = axis.traces()[index];
  periods& result = watched.found;
  std::vector<uint64_t>& starts = watched.by_trace[facts.trace_index].starts;
  uint64_t& end = watched.by_trace[facts.trace_index].end;
  const auto measure = [&](bool ends_stretch) {
    if (starts.empty()) return;
    std::ranges::sort(starts);
    for (size_t next = 1; next < starts.size(); ++next, ++result.count) {
      result.longest = std::max(result.longest, starts[next] - starts[next - 1]);
    }
    if (ends_stretch) result.silence = std::max(result.silence, end - starts.back());
    starts.erase(starts.begin(), starts.end() - (ends_stretch ? 0 : 1));
  };
  name_index names;
  names.select(source);
  size_t hole = facts.earlier_gaps;
  const std::vector<gap>& gaps = source.health.gaps;
  for (size_t position = 0; position < source.events.size(); ++position) {
    for (; hole != gaps.size() && gaps[hole].position <= position; ++hole) measure(true);
    const event& item = source.events[position];
    if (item.context || !item.timed || item.crosses_gap || !traits_of(item.kind).is_drawn) continue;
    const interval time = axis.of(index, position);
    if (time.place != placement::on_axis) continue;
    end = std::max(end, time.end);
    if (names[names.of(item)] != name) continue;
    const span_fragment* fragment = facts.fragment_at(position);
    if (fragment == nullptr) starts.push_back(time.start);
    if (fragment != nullptr && fragment->is_first)
      starts.push_back(axis.at(index, fragment->start));
  }
  end = std::max(end, known_end);
  measure(facts.is_last);
}

void period_meter::add(const timeline& axis, size_t index, const batch& facts) {
  for (auto& [name, watched] : watched_) add_to(watched, name, axis, index, facts);
}

void period_meter::measure(const timeline& axis, std::span<const uint64_t> ends) {
  restart();
  for (size_t index = 0; index < axis.traces().size(); ++index) {
    const uint64_t end = index < ends.size() ? axis.at(index, ends[index]) : 0;
    for (auto& [name, watched] : watched_)
      add_to(watched, name, axis, index, whole_trace(index), end);
  }
}

}  // namespace flatring::host
