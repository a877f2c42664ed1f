// SPDX-License-Identifier: MIT
#include <algorithm>
#include <utility>

#include "model/runs.hpp"
#include "reports/live/live.hpp"
#include "reports/span_index.hpp"
#include "support/error.hpp"

namespace flatring::host {

void live_tally::add(const trace& source, const batch& facts) {
  for (const doubt& item : doubts_of(source.health)) doubts_.insert(item.code);
  if (source.events.empty()) return;
  const timeline axis({&source, 1});
  if (std::exchange(unit_, axis.unit()).value_or(axis.unit()) != axis.unit()) {
    throw error("only some of it states a clock rate");
  }
  const nesting tree = nest(axis, 0);
  name_index names;
  names.select(source);
  std::vector<live_row*> rows;  // by the number of the name
  for (size_t position = 0; position < source.events.size(); ++position) {
    const event& item = source.events[position];
    if (!is_measured(item)) continue;
    interval time = axis.of(0, position);
    if (time.place == placement::foreign_ticks) continue;
    const uint32_t name = names.of(item);
    live_row*& row = grown_to(rows, name);
    if (row == nullptr) row = &rows_[names[name]];
    add_saturating(row->self, tree.self[position]);
    add_saturating(row->running,
                   tree.tasks.empty() ? time.duration() : tree.tasks.running_time(item, time));

    if (const span_fragment* const fragment = facts.fragment_at(position)) {
      if (fragment->is_first && fragment->start < item.start) ++missed_spans_;
      if (!fragment->is_last) continue;
      time.start = std::min(time.start, axis.at(0, fragment->start));
    }
    if (time.duration() > row->durations.max() && item.run < source.runs.size()) {
      row->worst_run = source.runs[item.run].number;
    }
    row->durations.add(time.duration());
  }
  if (tree.tasks.empty()) return;
  tasks_.try_emplace(facts.trace_index, facts.trace_index)
      .first->second.add_turns(axis, 0, tree.tasks, {});
}

}  // namespace flatring::host
