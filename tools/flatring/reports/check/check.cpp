// SPDX-License-Identifier: MIT
#include "reports/check/check.hpp"

#include <algorithm>
#include <cmath>

#include "model/verdict.hpp"
#include "reports/lifetime/lifetime.hpp"
#include "support/error.hpp"
#include "time/clock_map.hpp"

namespace flatring::host {
namespace {

double figure_of(const summary_row& row, budget_figure figure) {
  if (figure == budget_figure::mean) return row.mean;
  if (figure == budget_figure::p50) return static_cast<double>(row.p50);
  if (figure == budget_figure::p90) return static_cast<double>(row.p90);
  return static_cast<double>(figure == budget_figure::p99 ? row.p99 : row.max);
}

class budget_checker {
 public:
  budget_checker(const timeline& axis, const summary& figures, const period_meter& rhythms,
                 const part_outcome& part)
      : axis_(axis),
        figures_(figures),
        rhythms_(rhythms),
        verdict_(verdict_of(axis.traces())),
        lifetime_(lifetime_of(axis, lifetime_key::name)),
        part_(part) {}

  checked_budget check(const budget& wanted) const {
    checked_budget row{wanted};
    if (wanted.figure == budget_figure::peak) {
      measure_peak(row);
    } else if (wanted.figure == budget_figure::period) {
      measure_period(row);
    } else {
      measure_duration(row);
    }
    if (!row.measured) return row;
    if (*row.measured > static_cast<double>(wanted.limit) && !row.is_estimate) {
      row.result = budget_result::exceeded;
    } else {
      if (row.reason.empty()) row.reason = what_may_hide_a_miss(wanted);
      row.result = row.reason.empty() ? budget_result::met : budget_result::uncertain;
    }
    return row;
  }

 private:
  void measure_peak(checked_budget& row) const {
    const auto found = std::ranges::find(figures_.memory, row.wanted.name, &allocator_row::name);
    if (found == figures_.memory.end()) {
      row.reason = "no allocator has this name";
      return;
    }
    row.measured = static_cast<double>(found->peak);
    row.count = found->allocations;
  }

  void measure_period(checked_budget& row) const {
    const periods& found = rhythms_.of(row.wanted.name);
    if (found.count == 0) {
      row.reason = "it does not start twice";
      return;
    }
    row.count = found.count;
    row.measured = in_unit_of(row.wanted, static_cast<double>(found.longest));
    // A capture may well go on for a while after the work, so a short silence is no miss.
    const double silence = in_unit_of(row.wanted, static_cast<double>(found.silence));
    if (silence > std::max(*row.measured, 2 * static_cast<double>(row.wanted.limit))) {
      row.measured = silence;
      row.reason = "it stopped starting while the trace went on";
    }
  }

  void measure_duration(checked_budget& row) const {
    const budget& wanted = row.wanted;
    const auto own = std::ranges::find(figures_.rows, wanted.name, &summary_row::name);
    const auto foreign = std::ranges::find(figures_.foreign_rows, wanted.name, &summary_row::name);
    if (const lifetime_row* const counted = counted_on_device(wanted)) {
      measure_lifetime(row, *counted);
      if (foreign != figures_.foreign_rows.end()) row.reason = "some calls are on an unknown clock";
    } else if (own != figures_.rows.end()) {
      row.count = own->count;
      row.measured = in_unit_of(wanted, figure_of(*own, wanted.figure));
      if (foreign != figures_.foreign_rows.end()) row.reason = "some calls are on an unknown clock";
      const bool estimated =
          wanted.figure != budget_figure::max && wanted.figure != budget_figure::mean;
      if (estimated && own->error_percent != 0 &&
          *row.measured > static_cast<double>(wanted.limit) * (1 - own->error_percent / 100)) {
        row.reason = "from a pipe, the percentile is not exact enough to tell; read a file";
      }
    } else if (foreign != figures_.foreign_rows.end()) {
      if (wanted.unit != time_unit::ticks) {
        throw error("--limit {}: its clock has no known rate; give ticks, or --delegate-clock-hz",
                    wanted.name);
      }
      row.count = foreign->count;
      row.measured = figure_of(*foreign, wanted.figure);
    }
    const auto cut = part_.longest_cut.find(wanted.name);
    if (cut != part_.longest_cut.end() &&
        in_unit_of(wanted, static_cast<double>(cut->second)) > static_cast<double>(wanted.limit)) {
      row.reason = "an end of the part cuts one that is longer than the limit";
    }
    for (const open_span_row& open : figures_.open_spans) {
      if (open.name != wanted.name) continue;
      const double age = in_unit_of(wanted, static_cast<double>(open.age));
      if (age <= static_cast<double>(wanted.limit)) continue;
      if (wanted.figure == budget_figure::max || !row.measured) {
        row.measured = std::max(row.measured.value_or(0), age);
      }
      row.reason = "one is still open, for longer than the limit";
    }
    if (!row.measured) row.reason = "no span of this name ended";
  }

  // The device's own figures stand in where events are lost, or left in an earlier dump. Else null.
  const lifetime_row* counted_on_device(const budget& wanted) const {
    const bool of_duration =
        wanted.figure != budget_figure::peak && wanted.figure != budget_figure::period;
    if (!of_duration || !lifetime_.counted) return nullptr;
    const auto found = std::ranges::find(lifetime_.rows, wanted.name, &lifetime_row::name);
    if (found == lifetime_.rows.end()) return nullptr;
    const auto own = std::ranges::find(figures_.rows, wanted.name, &summary_row::name);
    const bool has_all = own != figures_.rows.end() && own->count >= found->count;
    return has_all && verdict_.whole() ? nullptr : &*found;
  }

  void measure_lifetime(checked_budget& row, const lifetime_row& counted) const {
    const budget& wanted = row.wanted;
    const auto converted = [&](auto time) { return in_unit_of(wanted, static_cast<double>(time)); };
    row.count = counted.count;
    if (wanted.figure == budget_figure::max || wanted.figure == budget_figure::mean) {
      row.measured =
          wanted.figure == budget_figure::max ? converted(counted.max) : converted(counted.mean());
      return;
    }
    const ranked_duration& found = wanted.figure == budget_figure::p50   ? counted.p50
                                   : wanted.figure == budget_figure::p90 ? counted.p90
                                                                         : counted.p99;
    const auto limit = static_cast<double>(wanted.limit);
    row.measured = converted(found.value);
    if (converted(found.low) > limit || converted(found.high) <= limit) return;
    row.is_estimate = true;
    row.reason = fmt::format("the device knows it only to within {:.1f}%", found.error_percent());
  }

  // From the timeline's unit.
  double in_unit_of(const budget& wanted, double time) const {
    if (wanted.unit == axis_.unit()) return time;
    if (axis_.unit() == time_unit::ticks) {
      throw error("--limit {}: the trace states no clock rate; give ticks, or --clock-hz",
                  wanted.name);
    }
    const uint64_t hz = axis_.traces().front().clock.hz;
    for (const trace& source : axis_.traces()) {
      const auto same_rate = [&](const clock_change& change) { return change.hz == hz; };
      if (source.clock.hz == hz && std::ranges::all_of(source.clock.changes, same_rate)) continue;
      throw error("--limit {}: ticks have several lengths here; give a time such as 60ms",
                  wanted.name);
    }
    // Each reading was rounded to a nanosecond.
    const double ticks = time * static_cast<double>(hz) / ns_per_second;
    return wanted.figure == budget_figure::mean ? std::round(ticks * 100) / 100 : std::round(ticks);
  }

  // Memory in use depends on all that went before, and on no clock.
  std::string what_may_hide_a_miss(const budget& wanted) const {
    const bool of_memory = wanted.figure == budget_figure::peak;
    if (!figures_.faults.empty()) return "the firmware faulted, and its work did not end";
    if (counted_on_device(wanted) != nullptr) {
      const std::string flaw = lifetime_.whole() ? "" : lifetime_.flaws.front();
      if (!flaw.empty())
        return "the device's statistics are not whole. " + flaw.substr(0, flaw.size() - 1);
    } else if (!verdict_.whole() && (of_memory || !part_.clear_of_losses)) {
      return verdict_.headline();
    }
    if (of_memory) return "";
    if (verdict_.durations_in_doubt()) return verdict_.headline();
    return figures_.health.dead_clock ? "the clock did not advance" : "";
  }

  const timeline& axis_;
  const summary& figures_;
  const period_meter& rhythms_;
  verdict verdict_;
  lifetime_report lifetime_;
  const part_outcome& part_;
};

}  // namespace

bool check_report::passed() const {
  return std::ranges::all_of(
      budgets, [](const checked_budget& row) { return row.result == budget_result::met; });
}

period_meter periods_to_watch(const std::vector<budget>& budgets) {
  period_meter meter;
  for (const budget& wanted : budgets) {
    if (wanted.figure == budget_figure::period) meter.watch(wanted.name);
  }
  return meter;
}

check_report check_budgets(const timeline& axis, const summary& figures,
                           const period_meter& rhythms, const std::vector<budget>& budgets,
                           const part_outcome& part) {
  const budget_checker checker(axis, figures, rhythms, part);
  check_report report;
  for (const budget& wanted : budgets) report.budgets.push_back(checker.check(wanted));
  return report;
}

}  // namespace flatring::host
