// SPDX-License-Identifier: MIT
#include "time/examination.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/health.hpp"
#include "model/verdict.hpp"
#include "time/timeline.hpp"

namespace flatring::host {
namespace {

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
  const bool one_core = raw_ticks || source.health.event_ring_bytes != 0;
  for (const event& item : events) {
    if (!item.timed) continue;
    if (!item.has_duration()) {
      switches_ |= item.kind == event_kind::task_switch;
      const bool stamped = item.kind == event_kind::instant || item.kind == event_kind::task_switch;
      if (raw_ticks && stamped && !item.given_times) steps_.add(source, item, site_lengths::none);
      continue;
    }
    if (item.given_times && item.end < item.start) note_backwards(source, item);
    if (item.given_times && item.kind != event_kind::span) continue;
    const site_lengths::index site = sites_.find(item);
    const bool believable = !raw_ticks || item.given_times || steps_.add(source, item, site);
    stops_.add(source, item, site);
    if (item.end <= item.start) continue;
    if (believable) sites_.add(site, item.end - item.start);
    if (one_core && !item.in_interrupt() && timed_here(item)) check_overlap(source, item);
  }
}

void examination::check_overlap(const trace& source, const event& span) {
  if (span.task != latest_.task) latest_other_ = latest_;
  latest_ = {span.start, span.end, span.task};
  if (span.start >= latest_other_.end || span.end <= latest_other_.start || overlap_) return;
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
