// SPDX-License-Identifier: MIT
#include "time/whereabouts.hpp"

#include <algorithm>
#include <map>

#include "support/arithmetic.hpp"

namespace flatring::host {
namespace {

// How far out from the innermost span to look for the event's instruction.
constexpr size_t max_levels_searched = 64;

bool is_on_the_stack(const event& item) {
  if (item.kind == event_kind::span || item.kind == event_kind::open_span) return item.timed;
  return item.has_duration() && timed_here(item);
}

bool may_be_foreign(const trace& source, const event& item) {
  return item.given_times &&
         (item.kind == event_kind::delegate || clock_owner(source, item) != nullptr);
}

bool holds(const event& outer, const event& inner) {
  return outer.start <= inner.start && inner.end <= outer.end;
}

struct surroundings {
  uint32_t innermost = no_parent;
  uint32_t outermost = no_parent;
  bool certain = false;  // otherwise those spans may have begun after the event was logged
};

// `open` is the next span to end and those around it. `logged_after` is a time before the event
// was logged, or 0.
surroundings surroundings_of(const std::vector<event>& events, const event& item,
                             const std::vector<uint32_t>& open, uint64_t logged_after) {
  surroundings any;
  surroundings same_instruction{.certain = true};
  const auto widen = [](surroundings& found, uint32_t position) {
    if (found.innermost == no_parent) found.innermost = position;
    found.outermost = position;
  };
  for (size_t level = 1; level <= std::min(open.size(), max_levels_searched); ++level) {
    const uint32_t position = open[open.size() - level];
    const event& span = events[position];
    const bool had_begun = span.start < logged_after;
    if (span.run != item.run && !had_begun) continue;
    widen(any, position);
    any.certain = had_begun;
    if (item.instruction >= 0 && span.instruction == item.instruction && span.chain == item.chain) {
      widen(same_instruction, position);
    }
  }
  return same_instruction.innermost != no_parent ? same_instruction : any;
}

}  // namespace

const agent* clock_owner(const trace& source, const event& item) {
  if (item.kind != event_kind::dispatch || !item.given_times) return nullptr;
  const auto found = source.system.agents.find(source.dispatches[item.detail].agent);
  return found != source.system.agents.end() && found->second.own_clock ? &found->second : nullptr;
}

whereabouts::whereabouts(const trace& source) {
  bool any_untimed = false;
  bool any_foreign = false;
  for (const event& item : source.events) {
    if (!item.timed) {
      any_untimed = true;
    } else if (may_be_foreign(source, item)) {
      any_foreign = true;
    } else {
      earliest_ = std::min(earliest_, item.start);
      latest_ = std::max(latest_, std::max(item.start, item.end));
    }
  }
  earliest_ = std::min(earliest_, latest_);
  if (any_untimed) lend_times(source);
  if (any_foreign) place_given_times(source);
}

uint64_t whereabouts::borrowed_time(size_t position) const {
  const auto after = std::ranges::upper_bound(untimed_, position, {}, &untimed_stretch::position);
  return (after - 1)->ticks;
}

void whereabouts::lend_times(const trace& source) {
  uint64_t previous_end = earliest_;
  bool waiting = false;  // the last stretch has met no timed event yet
  for (size_t position = 0; position < source.events.size(); ++position) {
    const event& item = source.events[position];
    if (waiting && source.events[untimed_.back().position].run != item.run) waiting = false;
    if (!item.timed) {
      if (!waiting) untimed_.push_back({position, previous_end});
      waiting = true;
    } else if (timed_here(item) && !item.in_interrupt()) {
      // Most often it was logged inside the span that ends next.
      if (waiting) untimed_.back().ticks = std::min(std::max(previous_end, item.start), item.end);
      waiting = false;
      previous_end = item.end;
    }
  }
}

void whereabouts::place_given_times(const trace& source) {
  const std::vector<event>& events = source.events;
  logged_in_.assign(events.size(), no_parent);
  foreign_.assign(events.size(), false);
  // With no span to judge by, believe times that are near the trace's own.
  const wide_int reach = latest_ - earliest_;
  const auto is_near = [&](const event& item) {
    return reach == 0 || (item.start >= earliest_ - reach && item.end <= latest_ + reach);
  };

  std::map<uint16_t, std::vector<uint32_t>> open_by_task;
  size_t earlier = events.size();  // one past the last event before this that the clock timed
  for (size_t position = events.size(); position-- > 0;) {
    const event& item = events[position];
    std::vector<uint32_t>& open = open_by_task[item.task];
    if (is_on_the_stack(item)) {
      while (!open.empty() && !holds(events[open.back()], item)) open.pop_back();
      open.push_back(static_cast<uint32_t>(position));
    }
    if (!item.timed || !may_be_foreign(source, item)) continue;

    earlier = std::min(earlier, position);
    while (earlier > 0 && !timed_here(events[earlier - 1])) --earlier;
    const uint64_t logged_after = earlier > 0 ? events[earlier - 1].end : 0;
    // A handler that reports finished work says nothing about when that work ran.
    const surroundings around =
        item.in_interrupt() ? surroundings{} : surroundings_of(events, item, open, logged_after);
    logged_in_[position] = around.innermost;
    if (item.kind != event_kind::delegate) continue;

    bool believable = is_near(item);
    if (around.outermost != no_parent) {
      const event& span = events[around.outermost];
      const bool just_before =
          !around.certain && believable && logged_after <= item.start && item.end <= span.start;
      believable = holds(span, item) || just_before;
    }
    foreign_[position] = item.start == 0 || !believable;
  }
}

}  // namespace flatring::host
