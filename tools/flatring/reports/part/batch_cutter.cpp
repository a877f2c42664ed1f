// SPDX-License-Identifier: MIT
#include "reports/part/batch_cutter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <span>
#include <utility>

#include "reports/part/restate.hpp"

namespace flatring::host {
namespace {

// The checks of the clock know a delegate's span by its detail, so those stay while they are few.
constexpr size_t max_kept_delegates = 1 << 16;
constexpr size_t max_late_spans = 100'000;

bool ends_as_recorded(const event& item) {
  return item.timed && !item.given_times && item.kind != event_kind::open_span;
}

// A backend's given times and an agent's work may be on another clock.
bool may_be_cut(const event& item) {
  return item.kind == event_kind::span || item.kind == event_kind::open_span ||
         (item.has_duration() && !item.given_times);
}

// Calls visit(index) for each span that was open at `tick`, as far as the clock only goes forward.
void for_each_open_at(std::span<const event> events, uint64_t tick, auto visit) {
  for (size_t index = 0; index < events.size(); ++index) {
    const event& item = events[index];
    if (item.start >= tick) continue;
    if (item.end < tick && ends_as_recorded(item)) return;
    if (item.end >= tick && may_be_cut(item)) visit(index);
  }
}

}  // namespace

size_t batch_cutter::choose_end() const {
  const std::vector<event>& events = source_.events;
  const size_t count = events.size() - next_.restated;
  const size_t least = next_.restated + std::max<size_t>(count / 2, 1);
  const size_t most = events.size() - count / 4;
  size_t best = most;
  int least_harm = INT32_MAX;
  uint64_t next_start = UINT64_MAX;
  uint64_t next_interrupt = UINT64_MAX;
  for (size_t end = events.size(); end-- > least && least_harm != 0;) {
    const event& next = events[end];
    if (may_be_cut(next)) next_start = std::min(next_start, next.start);
    if (may_be_cut(next) && next.in_interrupt())
      next_interrupt = std::min(next_interrupt, next.start);
    if (end > most) continue;
    const event& last = events[end - 1];
    // Events with given times belong with the span that they were logged in, which ends after them.
    const int harm = (next_interrupt < last.end ? 8 : 0) + (ends_as_recorded(last) ? 0 : 4) +
                     (last.run == next.run ? 2 : 0) + (next_start < last.end ? 1 : 0);
    if (harm < least_harm) {
      least_harm = harm;
      best = end;
    }
  }
  return best;
}

span_fragment batch_cutter::cut_at_start(event& item, uint64_t number, size_t position) {
  const span_fragment fragment{position, number, item.start, open_.insert(number).second, false};
  if (fragment.is_first && item.start < tick_) {
    ++missed_;
    if (late_.size() < max_late_spans) late_.insert({number, {item, label(source_, item)}});
  }
  item.start = std::max(item.start, tick_);
  return fragment;
}

// Cuts the spans that began before the batch, and adds those that end after it.
void batch_cutter::add_fragments(const std::vector<event>& rest, uint64_t tick) {
  std::vector<event>& events = source_.events;
  const uint64_t first_after = number_of(events.size());
  for_each_open_at(std::span(events).subspan(next_.restated), tick_, [&](size_t index) {
    const size_t position = next_.restated + index;
    next_.fragments.push_back(cut_at_start(events[position], number_of(position), position));
    next_.fragments.back().is_last = true;
    open_.erase(number_of(position));
  });
  if (next_.is_last) return;
  const auto add = [&](event item, uint64_t number) {
    next_.fragments.push_back(cut_at_start(item, number, events.size()));
    item.end = std::max(item.start, tick);
    item.run = static_cast<uint32_t>(source_.runs.size() - 1);
    events.push_back(item);
  };
  for_each_open_at(rest, tick, [&](size_t index) { add(rest[index], first_after + index); });
  for (auto at = late_.lower_bound(first_after + rest.size()); at != late_.end(); ++at) {
    event item = at->second.item;
    if (item.start >= tick) continue;
    if (item.kind != event_kind::open_span) item.kind = event_kind::span;
    item.name = source_.strings.intern(at->second.name);
    item.detail = no_detail;
    add(item, at->first);
  }
}

void batch_cutter::preview(const batch_consumer& consumer) {
  std::vector<event>& events = source_.events;
  batch facts = next_;
  facts.is_last = true;
  facts.last_run_goes_on = false;
  facts.fragments.clear();
  for_each_open_at(std::span(events).subspan(facts.restated), tick_, [&](size_t index) {
    const size_t position = facts.restated + index;
    const uint64_t number = number_of(position);
    facts.fragments.push_back({position, number, std::exchange(events[position].start, tick_),
                               !open_.contains(number), true});
  });
  consumer(source_, facts);
  for (const span_fragment& cut : facts.fragments) events[cut.position].start = cut.start;
}

void batch_cutter::keep_only(const std::vector<event>& rest, const trace& restated,
                             uint32_t first_run) {
  event_details old = std::exchange(static_cast<event_details&>(source_), {});
  const bool keeps_delegates = old.delegates.size() <= max_kept_delegates;
  if (keeps_delegates) source_.delegates = std::move(old.delegates);
  source_.events.clear();
  for (const event& item : restated.events) copy_event(restated, item, source_);
  for (event item : rest) {
    item.run -= first_run;
    const bool is_delegate =
        item.kind == event_kind::delegate || item.kind == event_kind::open_span;
    if (is_delegate && keeps_delegates) {
      source_.events.push_back(item);
    } else {
      copy_event(old, item, source_);
    }
  }
}

// The gaps of earlier batches stay, at position 0, since a long span may cross them.
void batch_cutter::retire_gaps(size_t end, bool is_last) {
  std::vector<gap>& gaps = source_.health.gaps;
  for (gap& hole : std::span(gaps).subspan(next_.earlier_gaps)) {
    gap_positions_.push_back(number_of(std::min(std::exchange(hole.position, 0), end)));
  }
  if (gaps.size() > max_listed_losses) {
    constexpr ptrdiff_t first = 100;
    const auto last = static_cast<ptrdiff_t>(gaps.size() - max_listed_losses / 2);
    for (auto merged = gaps.begin() + first + 1; merged != gaps.begin() + last; ++merged) {
      gaps[first].events += merged->events;
      gaps[first].end = merged->end;
    }
    gaps.erase(gaps.begin() + first + 1, gaps.begin() + last);
    gap_positions_.erase(gap_positions_.begin() + first + 1, gap_positions_.begin() + last);
    merged_gaps_ = true;
  }
  next_.earlier_gaps = gaps.size();
  if (!is_last) return;
  for (size_t index = 0; index < gaps.size(); ++index) gaps[index].position = gap_positions_[index];
  if (merged_gaps_) {
    source_.health.warnings.emplace_back(
        "There were too many gaps to list, so one gap stands for all those in the middle.");
  }
}

void batch_cutter::hand_over(size_t end, bool is_last, const batch_consumer& consumer) {
  std::vector<event>& events = source_.events;
  std::vector<run>& runs = source_.runs;
  std::vector<gap>& gaps = source_.health.gaps;
  if (runs.empty() && !is_last) return;
  const std::vector<event> rest(events.begin() + static_cast<ptrdiff_t>(end), events.end());
  events.resize(end);
  const auto last_stamped = std::find_if(events.rbegin(), events.rend(), ends_as_recorded);
  const uint64_t tick =
      last_stamped == events.rend() || last_stamped->context ? tick_ : last_stamped->end;

  const size_t first_run = is_last        ? runs.size()
                           : rest.empty() ? runs.size() - 1
                                          : rest.front().run;
  next_.is_last = is_last;
  next_.last_run_goes_on =
      !is_last && (rest.empty() || first_run == 0 || (end != 0 && events.back().run == first_run));
  std::vector<run> later_runs(runs.begin() + static_cast<ptrdiff_t>(first_run), runs.end());
  runs.resize(first_run + (next_.last_run_goes_on ? 1 : 0));
  const auto first_gap =
      std::find_if(gaps.begin() + static_cast<ptrdiff_t>(next_.earlier_gaps), gaps.end(),
                   [&](const gap& hole) { return !is_last && hole.position >= end; });
  std::vector<gap> later_gaps(first_gap, gaps.end());
  gaps.erase(first_gap, gaps.end());

  const trace restated = is_last ? trace() : restate(source_, tick, next_.last_run_goes_on);
  next_.fragments.clear();
  if (cuts_spans_) add_fragments(rest, tick);
  consumer(source_, next_);

  retire_gaps(end, is_last);
  source_.earlier_events = number_of(end);
  next_.is_first = false;
  next_.restated = restated.events.size();
  tick_ = tick;
  keep_only(rest, restated, static_cast<uint32_t>(first_run));
  if (rest.empty()) events.shrink_to_fit();
  runs = std::move(later_runs);
  for (gap& hole : later_gaps) hole.position = hole.position - end + next_.restated;
  gaps.insert(gaps.end(), later_gaps.begin(), later_gaps.end());
}

}  // namespace flatring::host
