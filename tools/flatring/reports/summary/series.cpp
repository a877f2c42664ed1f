// SPDX-License-Identifier: MIT
#include "reports/summary/series.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "reports/summary/memory.hpp"

namespace flatring::host {
namespace {

std::vector<series> memory_series(const timeline& axis, size_t trace_index) {
  const memory_history history = replay_memory(axis.traces()[trace_index]);
  std::vector<series> plots;
  plots.reserve(history.allocators.size());
  for (const allocator_row& row : history.allocators)
    plots.push_back({row.name, "bytes", true, {}});
  for (const memory_step& step : history.steps) {
    const auto in_use = static_cast<int64_t>(std::min<uint64_t>(step.in_use, INT64_MAX));
    plots[step.allocator].points.push_back({axis.of(trace_index, step.position).start, in_use});
  }
  return plots;
}

series counter_series(const trace& source, const counter_sample& sample) {
  series plot{counter_name(source, sample.counter), "", false, {}};
  const auto counter = source.system.counters.find(sample.counter);
  if (counter != source.system.counters.end()) plot.unit = source.strings[counter->second.unit];
  const auto track = source.system.tracks.find(sample.track);
  if (track != source.system.tracks.end() && track->second.name != 0) {
    plot.name += fmt::format(" ({})", source.strings[track->second.name]);
  } else if (sample.track != 0) {
    plot.name += fmt::format(" (track {})", sample.track);
  }
  return plot;
}

}  // namespace

std::vector<series> collect_series(const timeline& axis, size_t trace_index,
                                   const lane_layout& layout) {
  const trace& source = axis.traces()[trace_index];
  std::vector<series> plots = memory_series(axis, trace_index);
  std::map<std::pair<uint32_t, uint32_t>, size_t> positions;  // by counter and track
  const auto add = [&](const counter_sample& sample, uint64_t time) {
    const auto [entry, added] = positions.try_emplace({sample.counter, sample.track}, plots.size());
    if (added) plots.push_back(counter_series(source, sample));
    plots[entry->second].points.push_back({time, sample.value});
  };
  for (size_t position = 0; position < source.events.size(); ++position) {
    const event& item = source.events[position];
    if (item.kind != event_kind::counter) continue;
    add(source.samples[item.detail], axis.of(trace_index, position).start);
  }
  for (const slice& drawn : layout.slices) {
    const event& item = source.events[drawn.position];
    if (item.kind != event_kind::dispatch) continue;
    for (const counter_sample& sample : source.dispatches[item.detail].counters)
      add(sample, drawn.start);
  }
  for (series& plot : plots) std::ranges::stable_sort(plot.points, {}, &series_point::time);
  return plots;
}

}  // namespace flatring::host
