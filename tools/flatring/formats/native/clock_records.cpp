// SPDX-License-Identifier: MIT
#include "formats/native/clock_records.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>

#include "model/verdict.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

// The gaps that lie between two times, wholly or in part. Gaps are in time order.
std::span<const gap> gaps_between(const trace& source, uint64_t from, uint64_t to) {
  const std::vector<gap>& gaps = source.health.gaps;
  const auto first =
      std::ranges::partition_point(gaps, [&](const gap& hole) { return hole.end < from; });
  return {first, std::partition_point(first, gaps.end(),
                                      [&](const gap& hole) { return hole.start <= to; })};
}

// Changes that are missing, and the times between which they happened.
struct lost_changes {
  uint64_t count = 0;
  uint64_t from = UINT64_MAX;
  uint64_t to = 0;

  void add(uint64_t more, uint64_t after, uint64_t before) {
    count += more;
    from = std::min(from, after);
    to = std::max(to, before);
  }
};

void doubt_spans_between(trace& target, const lost_changes& lost) {
  std::optional<doubt> found;
  for (const event& item : target.events) {
    if (!item.timed || item.start >= lost.to || item.end < lost.from) continue;
    const uint64_t run = item.run < target.runs.size() ? target.runs[item.run].number : 0;
    if (!found) found = doubt{doubt_code::clock_changes_lost, "", run};
    found->last_run = run;
  }
  if (!found) return;
  found->message = fmt::format(
      "Some clock changes were lost: {} to change_clock() or log_sleep() before tick {}, so times "
      "from run {} on may be wrong. Raise max_clock_changes.",
      counted(lost.count, "call"), lost.to, found->first_run);
  add_doubt(target.health, *found);
}

}  // namespace

void set_clock_changes(trace& target,
                       const std::map<uint32_t, detail::clock_change_record>& changes,
                       uint64_t final_hz, uint64_t paged_from, uint32_t first_number) {
  clock_description& clock = target.clock;
  clock.hz = changes.empty() ? final_hz : changes.begin()->second.hz_before;
  if (changes.empty()) return;
  lost_changes lost;
  const detail::clock_change_record* previous = nullptr;
  for (const auto& [number, change] : changes) {
    if (previous == nullptr) {
      if (number != first_number) lost.add(number, 0, std::min(change.time, paged_from));
    } else if (const uint32_t missing = number - previous->number - 1; missing != 0) {
      // Each change states the rate before it. Where one gap holds all that are missing, the rate
      // on either side of it is known, and the spans across it are left out anyway.
      const std::span<const gap> gaps = gaps_between(target, previous->time, change.time);
      const uint64_t at = gaps.empty() ? change.time : gaps.back().end;
      clock.changes.push_back(
          {std::min(std::max(at, previous->time), change.time), change.hz_before, 0});
      const bool same_rate = missing == 1 && change.hz_before == previous->hz_after;
      if (gaps.empty() || (gaps.size() > 1 && !same_rate)) {
        lost.add(missing, previous->time, change.time);
      }
    }
    clock.changes.push_back({change.time, change.hz_after, change.sleep_ns});
    previous = &change;
  }
  std::ranges::stable_sort(clock.changes, {}, &clock_change::ticks);
  if (lost.count != 0) doubt_spans_between(target, lost);
}

void doubt_start_before_zero(trace& target) {
  const uint64_t number = target.runs.empty() ? 0 : target.runs.back().number;
  add_doubt(target.health,
            {doubt_code::clock_stepped,
             fmt::format("The clock stepped back in run {}: a span ended at a lower count than it "
                         "began with, and seems to start at time 0. Either other code sets the "
                         "counter, or the port's now() joins two readings, such as a tick count "
                         "and a timer, that do not belong together.",
                         number),
             number, number});
}

}  // namespace flatring::host
