// SPDX-License-Identifier: MIT
#include "reports/summary/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>
#include <utility>

#include "model/health.hpp"
#include "platform/memory.hpp"
#include "reports/summary/breakdown.hpp"
#include "reports/summary/memory.hpp"
#include "reports/summary/span_rows.hpp"
#include "reports/summary/tasks.hpp"
#include "runtimes/kernels.hpp"
#include "runtimes/run_kinds.hpp"

namespace flatring::host {
namespace {

class summarizer {
 public:
  explicit summarizer(const timeline& axis) : axis_(axis), breakdown_(axis) {
    report_.unit = axis.unit();
    for (const trace& source : axis.traces())
      report_.events +=
          std::ranges::count_if(source.events, [](const event& item) { return !item.context; });
  }

  summary run(observer& watcher) && {
    progress_meter shown(watcher, "Summarising", report_.events);
    for (size_t index = 0; index < axis_.traces().size(); ++index) add_trace(index, shown);
    report_.rows = std::move(rows_).finish(names_);
    report_.foreign_rows = std::move(foreign_rows_).finish(names_);
    for (const summary_row& row : report_.rows) add_saturating(report_.traced_time, row.self);
    breakdown_.finish(names_, report_);
    time_breakdown& parts = report_.breakdown;
    parts.idle_time = idle_time_;
    parts.other_time = other_time_;
    parts.overhead_percent = percent(parts.overhead(), parts.whole());
    report_.runs = count_runs(axis_.traces());
    report_.loading_runs = count_loading_runs(axis_.traces());
    report_.runs.complete -= report_.loading_runs;
    report_.counters = counters_.rows();
    report_.memory = memory_use(axis_.traces());
    std::ranges::stable_sort(report_.open_spans, {}, [](const open_span_row& span) {
      return std::tuple(span.trace_index, span.start);
    });
    add_health();
    report_.findings = findings_of(report_);
    return std::move(report_);
  }

 private:
  void add_trace(size_t index, progress_meter& shown) {
    const trace& source = axis_.traces()[index];
    nesting room;
    reserve_large(room.parent, source.events.size());
    reserve_large(room.self, source.events.size());
    const nesting tree = nest(axis_, index, std::move(room));
    const std::vector<bool> kernels = find_kernels(axis_, index, tree);
    const std::vector<bool> complete = complete_runs(source);
    names_.select(source);
    breakdown_.begin_shard(index);

    const schedule& plan = tree.tasks;
    const bool switches = !plan.empty();
    std::set<uint16_t> kernel_tasks;
    bool any_interrupt = false;
    measured_span span;
    span.nothing_missing_before = source.runs.empty() || source.runs.front().number == 0;
    uint32_t marked_parent = no_parent;
    for (size_t position = 0; position < source.events.size(); ++position) {
      shown.update(events_done_ + position);
      const event& item = source.events[position];
      if (!is_measured(item)) {
        add_unmeasured(index, position);
        continue;
      }
      const interval time = axis_.of(index, position);
      span.name = names_.of(item);
      span.duration = time.duration();
      span.self = tree.self[position];
      span.recursive = tree.recursive[position];
      span.run = runs_done_ + item.run + 1;
      span.run_is_complete = item.run < complete.size() && complete[item.run];

      const uint32_t parent = tree.parent[position];
      if (parent != no_parent && parent != marked_parent) {
        rows_.mark_as_parent(names_.of(source.events[parent]));
        marked_parent = parent;
      }
      if (time.place == placement::foreign_ticks) {
        foreign_rows_.add(span);
        continue;
      }
      rows_.add(span);
      any_interrupt |= item.in_interrupt();
      if (switches && !span.recursive) rows_.add_time_out(span.name, plan.time_out_of(item, time));
      if (kernels[position]) {
        const event& site = site_of(source, tree, position);
        breakdown_.add_kernel(position, item, {span.name, site.chain, site.instruction}, time,
                              switches ? plan.running_time(item, time) : span.duration);
        if (switches) kernel_tasks.insert(item.task);
      }
      if (item.kind == event_kind::copy) breakdown_.add_copy(item, time);
    }

    if (any_interrupt) add_interrupt_rows(report_, axis_, index, tree);
    if (switches) add_tasks(index, plan, kernel_tasks);
    breakdown_.end_shard();
    counters_.add(source, tree);
    events_done_ += source.events.size();
    runs_done_ += source.runs.size() + 1;
  }

  void add_tasks(size_t index, const schedule& plan, const std::set<uint16_t>& kernel_tasks) {
    const std::vector<turn> turns = who_ran(axis_, index, plan);
    add_task_rows(report_, axis_, index, plan, turns);
    std::set<uint16_t> idle_tasks;
    for (const task_facts& facts : axis_.traces()[index].system.tasks) {
      if (facts.idle) idle_tasks.insert(facts.task);
    }
    for_each_within(
        turns, breakdown_.shard_time(), [&](const turn& ran, uint64_t from, uint64_t to) {
          if (kernel_tasks.contains(ran.task)) return;
          add_saturating(idle_tasks.contains(ran.task) ? idle_time_ : other_time_, to - from);
        });
  }

  void add_unmeasured(size_t index, size_t position) {
    const trace& source = axis_.traces()[index];
    const event& item = source.events[position];
    if (item.crosses_gap) ++report_.health.spans_across_gaps;
    if (item.kind == event_kind::fault && !item.context) {
      const fault_detail& fault = source.faults[item.detail];
      report_.faults.push_back({label(source, item), task_name(source, item.task), index,
                                axis_.of(index, position).start, fault.pc, fault.lr, fault.cause,
                                source.strings[fault.function], source.strings[fault.caller]});
    }
    if (item.kind != event_kind::open_span) return;
    const interval time = axis_.of(index, position);
    report_.open_spans.push_back({label(source, item), task_name(source, item.task),
                                  item.instruction, index, time.start, time.duration()});
  }

  void add_health() {
    health_report& health = report_.health;
    static_cast<verdict&>(health) = verdict_of(axis_.traces());
    health.dead_clock = std::ranges::any_of(axis_.traces(), clock_is_dead);
    if (health.spans_across_gaps != 0) {
      health.sentences.push_back(fmt::format("The statistics leave out {} that crossed a gap.",
                                             counted(health.spans_across_gaps, "span")));
    }
    if (health.lost != 0 && report_.runs.partial > report_.runs.complete &&
        report_.runs.partial > 1) {
      health.sentences.emplace_back(
          "Most runs lost events, so totals and shares favour short spans; rely on the "
          "percentiles.");
    }
    const bool no_spans = report_.rows.empty() && report_.foreign_rows.empty() &&
                          report_.open_spans.empty() && health.lost == 0;
    if (no_spans && report_.events != 0)
      health.sentences.push_back(why_no_spans(axis_.traces()[0]));
    health.sentences.insert(health.sentences.end(), axis_.warnings().begin(),
                            axis_.warnings().end());
  }

  const timeline& axis_;
  summary report_;
  name_index names_;
  span_rows rows_;
  span_rows foreign_rows_;
  breakdown_tally breakdown_;
  counter_tally counters_;
  uint64_t idle_time_ = 0;
  uint64_t other_time_ = 0;
  uint64_t events_done_ = 0;
  uint64_t runs_done_ = 0;
};

}  // namespace

summary summarize(const timeline& axis, observer& watcher) { return summarizer(axis).run(watcher); }

time_scale scale_of(const summary& report) {
  double longest = 0;
  for (const summary_row& row : report.rows) longest = std::max(longest, row.mean);
  return {report.unit, longest};
}

}  // namespace flatring::host
