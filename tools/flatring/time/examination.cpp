// SPDX-License-Identifier: MIT
#include "time/examination.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/health.hpp"
#include "model/verdict.hpp"
#include "time/timeline.hpp"

namespace flatring::host {
namespace {

// Looking up a span's site would be most of the cost, and a sample tells its usual length well
// enough. The step is prime, so that it reaches every layer of a model in turn.
constexpr uint64_t all_measured = 1 << 16;
constexpr uint64_t measured_one_in = 101;

bool is_usual_span(const event& item) {
  return item.kind == event_kind::span && item.timed && !item.given_times && item.end > item.start;
}

bool follows_plainly(const event& item, const event& before) {
  return is_usual_span(item) && item.end >= before.end && item.run == before.run &&
         item.task == before.task && clock_steps::in_one_range(item, before.end);
}

bool has_sync_marks(const trace& source) {
  return !source.clock.agent_syncs.empty() || !source.clock.core_syncs.empty();
}

bool is_empty(const trace& source) {
  return source.events.empty() && source.health.lost() == 0 && source.health.damaged.empty();
}

}  // namespace

void examination::add(const trace& source, std::span<const event> events) {
  // A database holds converted times, and another tool's has its rows in any order.
  const bool raw_ticks = source.format != trace_format::rocpd;
  while (!events.empty()) {
    const event& first = events.front();
    add_any(source, first, raw_ticks);
    events = events.subspan(1);
    if (!raw_ticks || !is_usual_span(first)) continue;
    // The spans that follow it without any surprise are checked as one.
    event together = first;
    size_t count = 0;
    for (; count < events.size() && follows_plainly(events[count], together); ++count) {
      together.start =
          count == 0 ? events[count].start : std::min(together.start, events[count].start);
      together.end = events[count].end;
    }
    if (count == 0 || !steps_.add_if_plain(together)) continue;
    if (!together.in_interrupt()) check_overlap(source, together);
    measure_sites(events.first(count));
    events = events.subspan(count);
  }
}

void examination::measure_sites(std::span<const event> spans) {
  const size_t step = usual_spans_ < all_measured ? 1 : measured_one_in;
  for (size_t at = (step - usual_spans_ % step) % step; at < spans.size(); at += step) {
    sites_.add(sites_.find(spans[at]), spans[at].end - spans[at].start);
  }
  usual_spans_ += spans.size();
}

void examination::add_any(const trace& source, const event& item, bool raw_ticks) {
  if (!item.timed) return;
  const bool stamped = raw_ticks && !item.given_times;
  if (!item.has_duration()) {
    const bool is_switch = item.kind == event_kind::task_switch;
    switches_ |= is_switch;
    if (stamped && (is_switch || item.kind == event_kind::instant) && !steps_.add_if_plain(item)) {
      steps_.add(source, item, site_lengths::none);
    }
    return;
  }
  if (item.given_times && item.end < item.start) note_backwards(source, item);
  if (item.given_times && item.kind != event_kind::span) return;
  const site_lengths::index site = sites_.find(item);
  const bool believable = !stamped || steps_.add_if_plain(item) || steps_.add(source, item, site);
  if (item.end == item.start) return stops_.add_empty(source, item, site);
  stops_.add_moving();
  if (item.end < item.start) return;
  if (believable) sites_.add(site, item.end - item.start);
  const bool one_core = raw_ticks || source.health.event_ring_bytes != 0;
  if (one_core && !item.in_interrupt() && timed_here(item)) check_overlap(source, item);
}

void examination::note_overlap(const trace& source, const event& span) {
  overlap_ = {doubt_code::tasks_overlap,
              fmt::format("Spans of {} and {} overlap, first in run {}, and the trace does not say "
                          "when tasks were switched. So self times include the other tasks' time, "
                          "and their sum counts it twice. Record it again with this version's "
                          "set_task(), called at each switch.",
                          task_name(source, span.task), task_name(source, latest_other_.task),
                          run_number(source, span))};
}

void examination::note_backwards(const trace& source, const event& span) {
  const uint64_t run = run_number(source, span);
  if (!backwards_) {
    backwards_ = {doubt_code::misuse,
                  fmt::format("{} ends before it starts in run {}, and counts as 0 ticks. Check "
                              "the two times that the firmware gives it.",
                              label(source, span), run),
                  run};
  }
  backwards_->last_run = run;
}

void examination::finish(trace& target) const {
  for (const std::optional<doubt>& found :
       {stops_.finish(target, sites_), steps_.finish(target, sites_), backwards_,
        switches_ ? std::nullopt : overlap_}) {
    if (found) add_doubt(target.health, *found);
  }
}

void raise_doubts(std::span<trace> traces) {
  for (trace& target : traces) {
    examination pass(target.events.size());
    pass.add(target, target.events);
    pass.finish(target);
  }
  // One core of several may well have had nothing to do.
  if (std::ranges::all_of(traces, is_empty)) {
    for (trace& target : traces) {
      add_doubt(target.health, {doubt_code::no_events, why_no_spans(target)});
    }
  }
  if (std::ranges::none_of(traces, has_sync_marks)) return;
  const timeline axis(traces);
  for (const auto& [index, found] : axis.doubts()) add_doubt(traces[index].health, found);
}

}  // namespace flatring::host
