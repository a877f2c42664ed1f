// SPDX-License-Identifier: MIT
#include "reports/summary/tally.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "model/health.hpp"
#include "platform/memory.hpp"
#include "reports/summary/memory.hpp"
#include "runtimes/kernels.hpp"
#include "runtimes/run_kinds.hpp"
#include "support/error.hpp"

namespace flatring::host {

struct summary_tally::batch_view {
  const timeline& axis;
  size_t index;
  const trace& source;
  const batch& facts;
  trace_state& state;
  const nesting& tree;
  std::vector<bool> complete;  // for each run

  // Another number for each run of each trace, from 1.
  uint64_t run_number(uint32_t run) const {
    return (uint64_t{facts.trace_index} << 40) + state.runs_done + run + 1;
  }
};

void summary_tally::add(const timeline& axis, size_t index, const batch& facts,
                        progress_meter* shown) {
  const trace& source = axis.traces()[index];
  if (!source.events.empty() &&
      std::exchange(unit_, axis.unit()).value_or(axis.unit()) != axis.unit()) {
    throw error("only some of it states a clock rate; give --clock-hz, or --pick");
  }
  trace_state& state = traces_.try_emplace(facts.trace_index, facts.trace_index).first->second;
  if (facts.is_first)
    state.nothing_missing_before = source.runs.empty() || source.runs[0].number == 0;
  nesting room;
  reserve_large(room.parent, source.events.size());
  reserve_large(room.self, source.events.size());
  const nesting tree = nest(axis, index, std::move(room));
  batch_view view{axis, index, source, facts, state, tree, complete_runs(source)};
  // Only the end of the capture can cut a run short.
  if (!facts.is_last && !view.complete.empty()) view.complete.back() = !source.runs.back().partial;
  if (!facts.is_first && !view.complete.empty() && !view.complete[0]) {
    rows_.leave_out_run(view.run_number(0));
    foreign_rows_.leave_out_run(view.run_number(0));
  }

  names_.select(source);
  breakdown_.select(axis, index, facts.trace_index);
  add_spans(view, shown);
  if (!tree.tasks.empty()) state.tasks.add_turns(axis, index, tree.tasks, breakdown_.shard_time());
  breakdown_.end_batch(facts.is_last);
  counters_.add(source, tree);
  continue_memory(state.memory, replay_memory(source).allocators);
  if (!source.events.empty() || facts.is_first) state.dead_clock &= clock_is_dead(source);
  count_runs_of(view);
  durations_.end_batch();
}

void summary_tally::add_spans(const batch_view& view, progress_meter* shown) {
  const trace& source = view.source;
  const nesting& tree = view.tree;
  const std::vector<bool> kernels = find_kernels(view.axis, view.index, tree);
  const schedule& plan = tree.tasks;
  const bool switches = !plan.empty();
  bool any_interrupt = false;
  measured_span span;
  span.nothing_missing_before = view.state.nothing_missing_before;
  const uint64_t first_run = view.run_number(0);
  uint32_t marked_parent = no_parent;
  const span_fragment* next_fragment = view.facts.fragments.data();
  const span_fragment* const no_fragment = next_fragment + view.facts.fragments.size();
  for (size_t position = 0; position < source.events.size(); ++position) {
    if (shown != nullptr) shown->update(report_.events);
    const event& item = source.events[position];
    const span_fragment* const fragment =
        next_fragment != no_fragment && next_fragment->position == position ? next_fragment++
                                                                            : nullptr;
    if (!item.context && (fragment == nullptr || fragment->is_last)) ++report_.events;
    if (!is_measured(item)) {
      add_unmeasured(view, position, fragment);
      continue;
    }
    const uint32_t parent = tree.parent[position];
    if (parent != no_parent && parent != marked_parent) {
      rows_.mark_as_parent(names_.of(source.events[parent]));
      marked_parent = parent;
    }
    any_interrupt |= item.in_interrupt();

    interval time = view.axis.of(view.index, position);
    span_share share{time.start, tree.self[position],      time.duration(),
                     {},         tree.recursive[position], kernels[position]};
    if (switches && time.place != placement::foreign_ticks) {
      share.out = plan.time_out_of(item, time);
      if (share.is_kernel) share.running = plan.running_time(item, time);
    }
    if (fragment != nullptr && !join_fragment(view, *fragment, share)) continue;
    time.start = share.start;

    span.name = names_.of(item);
    span.duration = time.duration();
    span.self = share.self;
    span.recursive = share.recursive;
    span.run = first_run + item.run;
    span.run_is_complete = item.run < view.complete.size() && view.complete[item.run];
    if (time.place == placement::foreign_ticks) {
      foreign_rows_.add(span);
      continue;
    }
    rows_.add(span);
    if (switches && !item.given_times) view.state.tasks.note_span_in(item.task, span.duration);
    if (switches && !span.recursive) rows_.add_time_out(span.name, share.out);
    if (share.is_kernel) {
      const event& site = site_of(source, tree, position);
      breakdown_.add_kernel(position, item, fragment != nullptr ? fragment->start : item.start,
                            {span.name, site.chain, site.instruction}, time, share.running);
      view.state.tasks.note_kernel_in(item.task);
    }
    if (item.kind == event_kind::copy) breakdown_.add_copy(item, time);
  }
  if (any_interrupt) view.state.tasks.add_interrupts(view.axis, view.index, tree, view.facts);
}

// Returns true at a span's last fragment, with `share` made that of the whole span.
bool summary_tally::join_fragment(const batch_view& view, const span_fragment& fragment,
                                  span_share& share) {
  const auto [entry, is_new] = view.state.open_spans.try_emplace(fragment.span);
  span_share& whole = entry->second;
  if (is_new) {
    whole.start = std::min(share.start, view.axis.at(view.index, fragment.start));
    whole.running = share.start - whole.start;
    whole.recursive = share.recursive;
  }
  add_saturating(whole.self, share.self);
  add_saturating(whole.running, share.running);
  add_saturating(whole.out.preempted, share.out.preempted);
  add_saturating(whole.out.blocked, share.out.blocked);
  whole.recursive &= share.recursive;
  whole.is_kernel &= share.is_kernel;
  if (!fragment.is_last) return false;
  share = whole;
  view.state.open_spans.erase(entry);
  return true;
}

void summary_tally::add_unmeasured(const batch_view& view, size_t position,
                                   const span_fragment* fragment) {
  const trace& source = view.source;
  const event& item = source.events[position];
  const size_t trace_index = view.facts.trace_index;
  span_share share;
  if (fragment != nullptr) {
    share.start = view.axis.of(view.index, position).start;
    if (!join_fragment(view, *fragment, share)) return;
  }
  if (item.crosses_gap && !item.context) ++report_.health.spans_across_gaps;
  if (item.kind == event_kind::fault && !item.context) {
    const fault_detail& fault = source.faults[item.detail];
    report_.faults.push_back({label(source, item), task_name(source, item.task), trace_index,
                              view.axis.of(view.index, position).start, fault.pc, fault.lr,
                              fault.cause, source.strings[fault.function],
                              source.strings[fault.caller]});
  }
  if (item.kind != event_kind::open_span) return;
  interval time = view.axis.of(view.index, position);
  if (fragment != nullptr) time.start = share.start;
  report_.open_spans.push_back({label(source, item), task_name(source, item.task), item.instruction,
                                trace_index, time.start, time.duration()});
}

// Those of traces that keep their runs are counted at the end.
void summary_tally::count_runs_of(const batch_view& view) {
  report_.loading_runs += count_loading_runs({&view.source, 1});
  if (view.facts.is_held) return;
  const size_t ended = view.complete.size() - (view.facts.last_run_goes_on ? 1 : 0);
  for (size_t run = 0; run < ended; ++run) {
    ++(view.complete[run] ? report_.runs.complete : report_.runs.partial);
  }
  view.state.runs_done += ended;
  if (!view.facts.is_last || view.source.runs.empty()) return;
  report_.runs.absent +=
      saturate(wide_int{view.source.runs.back().number} + 1 - view.state.runs_done);
}

void summary_tally::add_health(summary& report, const timeline& axis) const {
  health_report& health = report.health;
  static_cast<verdict&>(health) = verdict_of(axis.traces());
  health.dead_clock =
      std::ranges::any_of(traces_, [](const auto& entry) { return entry.second.dead_clock; });
  if (health.spans_across_gaps != 0) {
    health.sentences.push_back(fmt::format("The statistics leave out {} that crossed a gap.",
                                           counted(health.spans_across_gaps, "span")));
  }
  if (health.lost != 0 && report.runs.partial > report.runs.complete && report.runs.partial > 1) {
    health.sentences.emplace_back(
        "Most runs lost events, so totals and shares favour short spans; rely on the "
        "percentiles.");
  }
  const bool no_spans = report.rows.empty() && report.foreign_rows.empty() &&
                        report.open_spans.empty() && health.lost == 0;
  if (no_spans && report.events != 0 && !axis.traces().empty()) {
    health.sentences.push_back(why_no_spans(axis.traces()[0]));
  }
  health.sentences.insert(health.sentences.end(), axis.warnings().begin(), axis.warnings().end());
}

summary summary_tally::result(const timeline& axis) const {
  summary report = report_;
  report.unit = unit_.value_or(axis.unit());
  report.rows = span_rows(rows_).finish(names_);
  report.foreign_rows = span_rows(foreign_rows_).finish(names_);
  for (const summary_row& row : report.rows) add_saturating(report.traced_time, row.self);
  breakdown_.finish(names_, report);
  for (const auto& [index, state] : traces_) {
    state.tasks.add_to(report);
    add_memory(report.memory, state.memory);
  }
  time_breakdown& parts = report.breakdown;
  parts.overhead_percent = percent(parts.overhead(), parts.whole());
  const run_counts held = count_runs(axis.traces());
  report.runs.complete =
      saturate(wide_int{report.runs.complete} + held.complete - report.loading_runs);
  report.runs.partial += held.partial;
  report.runs.absent += held.absent;
  report.counters = counters_.rows();
  std::ranges::stable_sort(report.open_spans, {}, [](const open_span_row& span) {
    return std::tuple(span.trace_index, span.start);
  });
  add_health(report, axis);
  report.findings = findings_of(report);
  return report;
}

}  // namespace flatring::host
