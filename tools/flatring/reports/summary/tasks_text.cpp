// SPDX-License-Identifier: MIT
#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "reports/summary/tasks.hpp"
#include "time/lanes.hpp"

namespace flatring::host {
namespace {

std::string on_its_core(const timeline& axis, size_t trace_index, const std::string& name) {
  return axis.traces().size() == 1 ? name : core_name(axis.traces()[trace_index]) + ": " + name;
}

// "interrupt 9" becomes "interrupt 9 (audio)" where that number has one handler.
std::string with_role(const summary& report, const task_row& row) {
  const auto is_own = [&](const interrupt_row& handler) {
    return handler.task == row.task && handler.trace_index == row.trace_index;
  };
  if (row.idle) return row.name + " (idle)";
  if (std::ranges::count_if(report.interrupts, is_own) != 1) return row.name;
  const std::string& handler = std::ranges::find_if(report.interrupts, is_own)->name;
  return handler == row.name ? row.name : fmt::format("{} ({})", row.name, handler);
}

void add_load(text_page& page, const timeline& axis, const summary& report,
              const time_scale& scale) {
  const bool stacks = std::ranges::any_of(
      report.tasks, [](const task_row& row) { return row.stack_headroom.has_value(); });
  std::vector<column> columns = {left("task"), {"running"}, {"preempted"}, {"blocked"}};
  if (stacks) columns.push_back({"stack left"});
  columns.insert(columns.end(), {{"load"}, left("")});
  page.section(
      fmt::format("Time by task ({})", scale.name()), report.tasks, columns,
      [&](const task_row& row) {
        const bool waits = row.task < detail::first_interrupt_task && !row.idle;
        cells line{on_its_core(axis, row.trace_index, with_role(report, row)),
                   scale.number(row.running), waits ? scale.number(row.preempted) : "",
                   waits ? scale.number(row.blocked) : ""};
        if (stacks)
          line.push_back(row.stack_headroom ? fmt::format("{} B", *row.stack_headroom) : "");
        line.insert(line.end(), {percent_text(row.percent), share_bar(row.percent)});
        return line;
      });
}

void add_switched_out(text_page& page, const summary& report, const time_scale& scale) {
  std::vector<summary_row> rows;
  std::ranges::copy_if(report.rows, std::back_inserter(rows), [](const summary_row& row) {
    return row.preempted != 0 || row.blocked != 0;
  });
  page.section(fmt::format("Spans that were switched out ({})", scale.name()), rows,
               {left("name"), {"total"}, {"switched in"}, {"preempted"}, {"blocked"}},
               [&](const summary_row& row) {
                 const uint64_t in = saturate(wide_int{row.total} - row.preempted - row.blocked);
                 return cells{row.name, scale.number(row.total), scale.number(in),
                              scale.number(row.preempted), scale.number(row.blocked)};
               });
}

// Periods have a unit of their own: jitter is small beside the spans of a model.
void add_periods(text_page& page, const timeline& axis, const summary& report) {
  std::vector<interrupt_row> rows;
  std::ranges::copy_if(report.interrupts, std::back_inserter(rows),
                       [](const interrupt_row& row) { return row.periods != 0; });
  if (rows.empty()) return;
  const time_scale scale(report.unit,
                         std::ranges::min(rows, {}, &interrupt_row::period_mean).period_mean);
  page.section(fmt::format("Periods of interrupts ({})", scale.name()), rows,
               {left("handler"), {"count"}, {"min"}, {"mean"}, {"max"}, {"jitter"}},
               [&](const interrupt_row& row) {
                 return cells{on_its_core(axis, row.trace_index,
                                          fmt::format("{} ({})", row.name,
                                                      row.task - detail::first_interrupt_task)),
                              grouped(row.count),
                              scale.number(row.period_min),
                              scale.number(row.period_mean),
                              scale.number(row.period_max),
                              scale.number(row.jitter())};
               });
}

}  // namespace

void add_task_load(text_page& page, const timeline& axis, const summary& report) {
  add_load(page, axis, report, scale_of(report));
}

void add_task_waits(text_page& page, const timeline& axis, const summary& report) {
  add_switched_out(page, report, scale_of(report));
  add_periods(page, axis, report);
}

void add_fault_section(text_page& page, const summary& report) {
  const time_scale scale = scale_of(report);
  const auto place = [](uint64_t address, const std::string& function) {
    return fmt::format("{:#x}{}{}", address, function.empty() ? "" : " ", function);
  };
  page.section(fmt::format("Faults ({})", scale.name()), report.faults,
               {left("name"), left("task"), {"at"}, {"cause"}, left("pc"), left("lr")},
               [&](const fault_row& row) {
                 return cells{row.name,
                              row.task,
                              scale.number(row.time),
                              fmt::format("{:#x}", row.cause),
                              place(row.pc, row.function),
                              place(row.lr, row.caller)};
               });
}

}  // namespace flatring::host
