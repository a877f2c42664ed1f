// SPDX-License-Identifier: MIT
#include "reports/summary/summary.hpp"

#include <fmt/core.h>

namespace flatring::host {
namespace {

using sentences = std::vector<std::string>;

void check_breakdown(sentences& found, const summary& report) {
  const time_breakdown& parts = report.breakdown;
  if (parts.memcpy_percent > 20) {
    found.push_back(
        fmt::format("Copies take {:.0f}% of the runtime. Keep data where it is used, or copy while "
                    "kernels run.",
                    parts.memcpy_percent));
  }
  if (parts.overhead_percent > 15) {
    found.push_back(
        fmt::format("{:.0f}% of the runtime is neither kernel nor copy: it is overhead or waiting, "
                    "within runs or between them.",
                    parts.overhead_percent));
  }
  if (report.hotspots.size() < 2) return;
  const kernel_row& top = report.hotspots.front();
  const double share = percent(top.total, parts.total_kernel_time);
  if (share > 50) {
    found.push_back(
        fmt::format("One kernel dominates: {} takes {:.0f}% of all kernel time.", top.name, share));
  }
}

void check_tiny_calls(sentences& found, const summary& report) {
  if (report.unit != time_unit::ns) return;
  uint64_t calls = 0;
  uint64_t time = 0;
  for (const kernel_row& kernel : report.hotspots) {
    calls += kernel.count;
    add_saturating(time, kernel.total);
  }
  if (calls <= 1000 || time / calls >= 10'000) return;
  const double mean = static_cast<double>(time) / static_cast<double>(calls);
  found.push_back(
      fmt::format("Many tiny calls: {} kernel calls average {}. Fusing or batching them would save "
                  "the cost of each call.",
                  grouped(calls), scale_of(report)(mean)));
}

void check_first_run(sentences& found, const summary& report) {
  std::string worst;
  double worst_excess = 0;
  for (const summary_row& row : report.rows) {
    const run_spread& spread = row.per_run;
    if (!spread.first || spread.runs < 3) continue;
    const auto runs = static_cast<double>(spread.runs);
    const auto first = static_cast<double>(*spread.first);
    const double later = (spread.mean * runs - first) / (runs - 1);
    const double excess = first - later;
    const bool matters = excess * runs > 0.05 * static_cast<double>(report.traced_time);
    // Waiting for other tasks is no sign of cold caches.
    if (static_cast<double>(row.preempted) + static_cast<double>(row.blocked) > excess / 2)
      continue;
    if (first <= 2 * later || !matters || excess <= worst_excess) continue;
    const time_scale scale = scale_of(report);
    worst_excess = excess;
    worst = fmt::format(
        "The first run is slow: {} takes {} in it and {} in later ones. Look for cold caches or "
        "set-up on first use.",
        row.name, scale(first), scale(later));
  }
  if (!worst.empty()) found.push_back(worst);
}

void check_agents(sentences& found, const summary& report) {
  for (const agent_row& agent : report.agents) {
    const double idle = agent.idle_percent();
    if (idle > 20) {
      found.push_back(fmt::format("{} is idle for {:.0f}% of the runtime.", agent.name, idle));
    }
  }
}

void check_inversions(sentences& found, const summary& report) {
  for (const inversion_row& row : report.inversions) {
    const time_scale scale(report.unit, static_cast<double>(row.longest));
    const std::string again =
        row.count > 1 ? fmt::format(", the longest of {} such waits", grouped(row.count)) : "";
    // A holder that mostly did not run was itself kept waiting.
    const std::string fix = row.holder_ran >= row.longest / 2
                                ? "Hold it for less time."
                                : fmt::format(
                                      "{} ran for only {} of that: use priority inheritance, and "
                                      "do not wait while holding it.",
                                      row.holder, scale(row.holder_ran));
    found.push_back(fmt::format(
        "{}: in run {}, {} waited {} for {}, which {}{} held{}. {}",
        row.priorities_known ? "Priority inversion" : "Possible priority inversion", row.run,
        row.task, scale(row.longest), row.object.empty() ? "an object" : row.object,
        row.priorities_known ? "the less urgent " : "", row.holder, again, fix));
  }
}

}  // namespace

std::vector<std::string> findings_of(const summary& report) {
  sentences found;
  // A finding would explain away what may be the clock's fault, or another task's time.
  const health_report& health = report.health;
  if (health.dead_clock || health.durations_in_doubt() || health.has(doubt_code::tasks_overlap)) {
    return found;
  }
  check_inversions(found, report);
  check_breakdown(found, report);
  check_tiny_calls(found, report);
  check_first_run(found, report);
  check_agents(found, report);
  for (std::string& sentence : layer_findings(report.instructions))
    found.push_back(std::move(sentence));
  return found;
}

}  // namespace flatring::host
