// SPDX-License-Identifier: MIT
//
// What a record_reader does to keep its memory bounded while its trace is taken away in batches.
#include <algorithm>
#include <iterator>

#include "formats/native/records.hpp"
#include "time/clock_map.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_held_clock_changes = 50'000;
constexpr size_t max_past_sync_marks = 4096;

}  // namespace

void record_reader::set_header(const detail::image_header& header) {
  header_ = header;
  target_.build_id = build_id_of(header);
}

void record_reader::settle() {
  decoder_.tasks().settle();
  mark_spans_across_gaps(target_);
  // The ledger runs ahead of the pages. The changes in between are not lost, but still to come.
  decltype(clock_changes_) ahead;
  while (!clock_changes_.empty() && clock_changes_.rbegin()->second.time > context_.time) {
    ahead.insert(clock_changes_.extract(std::prev(clock_changes_.end())));
  }
  finish_clock();
  clock_changes_.merge(ahead);
  delegates_held_ = target_.delegates.size();
}

void record_reader::resume(uint64_t tick) {
  decoder_.tasks().resume();
  if (target_.delegates.size() != delegates_held_) decoder_.forget_delegates();
  if (clock_changes_.size() > max_held_clock_changes) fold_clock_before(tick);
  while (sync_marks_.size() > max_past_sync_marks &&
         std::next(sync_marks_.begin(), 2)->second.time < tick) {
    sync_marks_.erase(sync_marks_.begin());
  }
}

// The last change before `tick` comes to stand for all up to it: the clock seems to run at its
// highest rate until then, and to sleep for the rest of the time that really passed.
void record_reader::fold_clock_before(uint64_t tick) {
  const auto last = std::find_if(clock_changes_.rbegin(), clock_changes_.rend(),
                                 [&](const auto& entry) { return entry.second.time < tick; });
  if (last == clock_changes_.rend()) return;
  detail::clock_change_record folded = last->second;
  clock_description past{.hz = target_.clock.hz,
                         .changes = target_.clock.changes,
                         .agent_syncs = {},
                         .core_syncs = {}};
  std::erase_if(past.changes, [&](const clock_change& it) { return it.ticks > folded.time; });
  folded.hz_before = folded.sleep_ns = 0;
  if (past.hz != 0) {
    const wide_int passed = clock_map::from_rates(past, 0)(folded.time);
    for (const clock_change& change : past.changes) past.hz = std::max(past.hz, change.hz);
    past.changes.clear();
    folded.hz_before = past.hz;
    folded.sleep_ns = saturate(passed - clock_map::from_rates(past, 0)(folded.time));
  }
  folded_change_ = folded;
}

}  // namespace flatring::host
