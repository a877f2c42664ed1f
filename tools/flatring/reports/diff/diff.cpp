// SPDX-License-Identifier: MIT
#include "reports/diff/diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "model/health.hpp"
#include "model/runs.hpp"
#include "reports/summary/memory.hpp"

namespace flatring::host {
namespace {

bool is_paired(const diff_row& row) {
  return row.outcome != trend::added && row.outcome != trend::removed;
}

// Either list may be empty, but not both.
diff_row row_of(const change_meter& measure, operator_key key,
                const both<std::vector<double>>& samples) {
  const auto& [before, after] = samples;
  diff_row row{std::move(key)};
  row.figures = measure(before.empty() ? after : before, after.empty() ? before : after);
  if (before.empty()) {
    row.figures = {0, row.figures.after, std::nullopt};
    row.outcome = trend::added;
  } else if (after.empty()) {
    row.figures = {row.figures.before, 0, std::nullopt};
    row.outcome = trend::removed;
  }
  row.reference = row.figures.before;
  return row;
}

diff_row operator_row(const change_meter& measure, const operator_key& key,
                      const both<operator_samples>& sides) {
  const bool per_call = std::ranges::any_of(sides, [](const operator_samples& side) {
    return side.per_run.empty() && !side.per_call.empty();
  });
  const auto list = per_call ? &operator_samples::per_call : &operator_samples::per_run;
  diff_row row = row_of(measure, key, {sides[0].*list, sides[1].*list});
  row.per_call = per_call;
  for (size_t side = 0; side < sides.size(); ++side) {
    const operator_samples& samples = sides.at(side);
    const auto runs = static_cast<double>(std::max<size_t>(samples.per_run.size(), 1));
    row.calls.at(side) = per_call ? static_cast<double>(samples.per_call.size())
                                  : static_cast<double>(samples.calls_in_runs) / runs;
  }
  double self = 0;
  for (const double time : sides[0].per_call) self += time;
  if (!sides[0].per_call.empty()) {
    const double in_children =
        std::max(sides[0].duration - self, 0.0) / static_cast<double>(sides[0].per_call.size());
    row.reference += per_call ? in_children : in_children * row.calls[0];
  }
  return row;
}

class differ {
 public:
  differ(const timeline& base, const timeline& changed, std::optional<double> limit_percent)
      : axes_{&base, &changed} {
    report_.unit = base.unit();
    report_.limit_percent = limit_percent;
  }

  diff_report run() && {
    check_clocks();
    if (report_.obstacles.empty()) compare_times();
    compare_memory();
    const bool only_memory = report_.operators.empty() && !report_.memory.empty();
    if (report_.obstacles.empty() && report_.totals.empty() && !only_memory) {
      report_.obstacles.emplace_back(
          "The captures have no span and no run in common, so there is nothing to compare.");
    }
    return std::move(report_);
  }

 private:
  void check_clocks() {
    std::set<uint64_t> rates;
    for (size_t side = 0; side < axes_.size(); ++side) {
      report_.runs.at(side) = count_runs(axes_.at(side)->traces());
      for (const trace& source : axes_.at(side)->traces()) {
        rates.insert(source.clock.hz);
        if (!clock_is_dead(source)) continue;
        report_.obstacles.push_back(fmt::format(
            "The clock did not advance in {}, so its times say nothing.", source.source));
      }
    }
    if (report_.unit == time_unit::ticks) return;
    tick_ = std::ceil(1e9 / static_cast<double>(*rates.begin()));
    if (rates.size() == 1) return;
    report_.warnings.push_back(
        fmt::format("The clock rates differ ({} and {} Hz). The times compared are real times.",
                    *rates.begin(), *rates.rbegin()));
  }

  void compare_times() {
    const time_samples samples = sample_times(*axes_[0], *axes_[1]);
    measure_ = change_meter(samples.operators.size());
    for (const auto& [key, sides] : samples.operators) {
      report_.operators.push_back(operator_row(measure_, key, sides));
    }
    for (const auto& [name, sides] : samples.runs)
      report_.totals.push_back(row_of(measure_, {name}, sides));
    if (std::ranges::none_of(report_.totals, is_paired)) total_without_runs(samples);
    check_for_mixed_clocks(samples);
    lend_noise(samples);
    for (diff_row& row : report_.operators) judge_time(row);
    for (diff_row& row : report_.totals) {
      judge_time(row);
      if (is_paired(row) && row.figures.before > tick_ && row.figures.after == 0) {
        report_.obstacles.emplace_back("The clock did not advance in most of the new runs.");
      }
    }
    std::ranges::stable_sort(report_.operators, std::greater{}, [](const diff_row& row) {
      return std::tuple(row.over_limit, row.outcome != trend::same,
                        std::abs(row.figures.difference()), row.figures.before);
    });
  }

  // Where no runs share a name: all runs, or else what the base's calls would take now.
  void total_without_runs(const time_samples& samples) {
    report_.totals.clear();
    both<std::vector<double>> pooled;
    for (const auto& [name, sides] : samples.runs) {
      for (size_t side = 0; side < sides.size(); ++side) {
        pooled.at(side).insert(pooled.at(side).end(), sides.at(side).begin(), sides.at(side).end());
      }
    }
    if (!pooled[0].empty() && !pooled[1].empty()) {
      report_.totals.push_back(row_of(measure_, {}, pooled));
      return;
    }
    diff_row total{{}};
    total.per_call = true;
    double variance = 0;
    for (const diff_row& row : report_.operators) {
      if (!is_paired(row) || !row.per_call) continue;
      total.calls[0] = total.calls[1] += row.calls[0];
      if (row.key.foreign) continue;
      total.reference = total.figures.before += row.calls[0] * row.figures.before;
      total.figures.after += row.calls[0] * row.figures.after;
      variance += std::pow(row.calls[0] * row.figures.noise.value_or(0), 2);
    }
    total.figures.noise = std::sqrt(variance);
    if (total.calls[0] != 0) report_.totals.push_back(total);
  }

  void check_for_mixed_clocks(const time_samples& samples) {
    for (const auto& [key, foreign] : samples.operators) {
      if (!key.foreign || foreign[0].per_call.empty() == foreign[1].per_call.empty()) continue;
      const auto own = samples.operators.find({key.name, key.chain, key.instruction, false});
      const size_t side = foreign[0].per_call.empty() ? 1 : 0;
      if (own == samples.operators.end() || !own->second.at(side).per_call.empty()) continue;
      report_.obstacles.push_back(fmt::format(
          "{} is on an unknown clock in only one capture, so its times cannot be compared.",
          key.name));
    }
  }

  // What ran only once, such as loading, is taken to be as noisy as the typical repeated span.
  void lend_noise(const time_samples& samples) {
    std::vector<double> shares;
    for (const auto& [key, sides] : samples.operators) {
      const std::vector<double>& runs = sides[0].per_run;
      if (runs.size() < 2) continue;
      const measured_change lone = measure_(runs, {runs.front()});
      if (lone.before > 0) shares.push_back(std::sqrt(2.0) * lone.noise.value_or(0) / lone.before);
    }
    std::ranges::sort(shares);
    bool any_unknown = false;
    for (std::vector<diff_row>* rows : {&report_.operators, &report_.totals}) {
      for (diff_row& row : *rows) {
        if (row.figures.noise || !is_paired(row)) continue;
        if (!shares.empty()) row.figures.noise = shares[shares.size() / 2] * row.figures.before;
        any_unknown |= shares.empty();
      }
    }
    if (!any_unknown) return;
    report_.warnings.emplace_back(
        "With one run on each side, noise cannot be told from change. Record several runs.");
  }

  bool exceeds_limit(const diff_row& row) const {
    return report_.limit_percent &&
           100 * row.figures.difference() > *report_.limit_percent * row.reference;
  }

  void judge(diff_row& row, double resolution) const {
    const double difference = row.figures.difference();
    if (std::abs(difference) <= std::max(resolution, row.figures.noise.value_or(0))) return;
    row.outcome = difference > 0 ? trend::more : trend::less;
    row.over_limit = exceeds_limit(row);
  }

  void judge_time(diff_row& row) {
    if (!is_paired(row)) return;
    const double resolution = row.key.foreign ? 1 : tick_;
    judge(row, resolution);
    const bool hidden =
        !row.over_limit && exceeds_limit(row) && row.figures.difference() > resolution;
    if (!hidden || std::exchange(warned_of_noise_, true)) return;
    report_.warnings.emplace_back(
        "Some times grew by more than the limit, but not by more than their noise. Record more "
        "runs to settle them.");
  }

  void compare_memory() {
    std::map<std::string, both<std::vector<double>>> peaks;
    both<std::vector<double>> sums = {std::vector{0.0}, std::vector{0.0}};
    for (size_t side = 0; side < axes_.size(); ++side) {
      for (const allocator_row& allocator : memory_use(axes_.at(side)->traces())) {
        peaks[allocator.name].at(side).push_back(static_cast<double>(allocator.peak));
        sums.at(side).front() += static_cast<double>(allocator.peak);
      }
    }
    for (const auto& [name, sides] : peaks)
      report_.memory.push_back(row_of(measure_, {name}, sides));
    if (peaks.size() > 1 || std::ranges::any_of(report_.memory, std::not_fn(is_paired))) {
      report_.memory.push_back(row_of(measure_, {}, sums));
    }
    for (diff_row& row : report_.memory) {
      if (is_paired(row)) judge(row, 0);
    }
  }

  both<const timeline*> axes_;
  diff_report report_;
  change_meter measure_{1};
  double tick_ = 1;  // of the slowest clock: no smaller change can be seen
  bool warned_of_noise_ = false;
};

}  // namespace

bool diff_report::passed() const {
  return obstacles.empty() && std::ranges::none_of(totals, &diff_row::over_limit) &&
         std::ranges::none_of(operators, &diff_row::over_limit) &&
         std::ranges::none_of(memory, &diff_row::over_limit);
}

diff_report diff_captures(const timeline& base, const timeline& changed,
                          std::optional<double> limit_percent) {
  return differ(base, changed, limit_percent).run();
}

}  // namespace flatring::host
