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
#include "model/verdict.hpp"
#include "reports/diff/lifetimes.hpp"
#include "reports/diff/rows.hpp"
#include "reports/summary/memory.hpp"
#include "runtimes/run_kinds.hpp"

namespace flatring::host {
namespace {

// A lone slow sample is named if it is this many times the base's slowest.
constexpr double far_slower = 1.2;

bool is_of_the_clock(const doubt& item) {
  return item.code == doubt_code::clock_stopped || item.code == doubt_code::clock_stepped ||
         item.code == doubt_code::clock_disagrees;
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
    if (report_.obstacles.empty()) compare_lifetimes(*axes_[0], *axes_[1], tick_, report_);
    compare_memory();
    const bool only_memory = report_.operators.empty() && !report_.memory.empty();
    if (report_.obstacles.empty() && report_.totals.empty() && report_.lifetime.empty() &&
        !only_memory) {
      report_.obstacles.emplace_back(
          "The captures have no span and no run in common, so there is nothing to compare.");
    }
    check_for_faults();
    return std::move(report_);
  }

 private:
  void check_clocks() {
    std::set<uint64_t> rates;
    for (size_t side = 0; side < axes_.size(); ++side) {
      report_.runs.at(side) = count_runs(axes_.at(side)->traces());
      report_.runs.at(side).complete -= count_loading_runs(axes_.at(side)->traces());
      for (const trace& source : axes_.at(side)->traces()) {
        rates.insert(source.clock.hz);
        check_health(source);
      }
    }
    if (report_.unit == time_unit::ticks) return;
    tick_ = std::ceil(1e9 / static_cast<double>(*rates.begin()));
    if (rates.size() == 1) return;
    report_.warnings.push_back(
        fmt::format("The clock rates differ ({} and {} Hz). The times compared are real times.",
                    *rates.begin(), *rates.rbegin()));
  }

  // Lost events alone settle nothing: the runs that they touch are left out.
  void check_health(const trace& source) {
    if (clock_is_dead(source)) {
      report_.obstacles.push_back(
          fmt::format("The clock did not advance in {}, so its times say nothing.", source.source));
      return;
    }
    for (const doubt& item : verdict_of(source).doubts) {
      const bool fatal = is_of_the_clock(item) && is_mostly_doubted(source);
      // No figure here relates one core to another.
      if (item.code == doubt_code::cores_ambiguous) continue;
      (fatal ? report_.obstacles : report_.unsettled)
          .push_back(fmt::format("{}: {}", source.source, item.message));
    }
  }

  // Firmware that crashed leaves only the runs that went well. A fault that both log is no change.
  void check_for_faults() {
    const auto faulted = [](const trace& source) { return !source.faults.empty(); };
    if (std::ranges::any_of(axes_[0]->traces(), faulted)) return;
    for (const trace& source : axes_[1]->traces()) {
      if (!faulted(source)) continue;
      report_.obstacles.push_back(fmt::format(
          "The firmware faulted in {}; `flatring summary` shows where.", source.source));
    }
  }

  void compare_times() {
    time_samples times = sample_times(*axes_[0], *axes_[1]);
    check_for_mixed_clocks(times);
    measure_times(std::move(times), tick_, report_);
    for (const diff_row& row : report_.totals) {
      if (!row.is_paired()) continue;
      shared_time_ += row.figures.before * (row.per_call ? 1 : row.calls[1]);
      if (!row.per_call) longest_run_ = std::max(longest_run_, row.figures.before);
      if (row.figures.before > tick_ && row.figures.after == 0) {
        report_.obstacles.emplace_back("The clock did not advance in most of the new runs.");
      }
    }
    for (std::vector<diff_row>* rows : {&report_.totals, &report_.whole, &report_.operators}) {
      for (diff_row& row : *rows) row.is_paired() ? judge_time(row) : judge_unpaired(row);
    }
    if (lone_samples_) {
      report_.warnings.emplace_back(
          "With one run on each side, noise cannot be told from change. Record several runs.");
    }
    if (hidden_by_noise_) {
      report_.warnings.emplace_back(
          "Some times grew by more than the limit, but not by more than their noise. Record more "
          "runs to settle them.");
    }
    std::ranges::stable_sort(report_.operators, std::greater{}, [](const diff_row& row) {
      return std::tuple(row.over_limit, row.outcome != trend::same,
                        std::abs(row.figures.difference()), row.figures.before);
    });
  }

  void check_for_mixed_clocks(const time_samples& times) {
    for (const auto& [key, foreign] : times.operators) {
      if (!key.foreign || foreign[0].per_call.empty() == foreign[1].per_call.empty()) continue;
      const auto own = times.operators.find({key.name, key.chain, key.instruction, false});
      const size_t side = foreign[0].per_call.empty() ? 1 : 0;
      if (own == times.operators.end() || !own->second.at(side).per_call.empty()) continue;
      report_.obstacles.push_back(fmt::format(
          "{} is on an unknown clock in only one capture, so its times cannot be compared.",
          key.name));
    }
  }

  bool exceeds_limit(double growth, double reference) const {
    return report_.limit_percent && 100 * growth > *report_.limit_percent * reference;
  }

  void judge(diff_row& row, double resolution) const {
    const double difference = row.figures.difference();
    if (std::abs(difference) <= std::max(resolution, row.figures.noise.value_or(0))) return;
    row.outcome = difference > 0 ? trend::more : trend::less;
    row.over_limit = exceeds_limit(difference, row.reference);
  }

  // A row fails where it grew by more than both the limit and its noise. It is settled where it
  // surely grew by less than the limit.
  void judge_time(diff_row& row) {
    const measured_change& figures = row.figures;
    const double resolution = row.key.foreign ? 1 : tick_;
    judge(row, resolution);
    lone_samples_ |= !figures.noise;
    if (row.over_limit || name_slow_tail(row, resolution)) return;
    const double growth = figures.difference();
    const bool of_runs = row.kind == subject::total || row.kind == subject::whole_run;
    if (growth > resolution && exceeds_limit(growth, row.reference)) {
      hidden_by_noise_ |= row.kind != subject::hang;
      leave_open(row, row.kind == subject::hang
                          ? "has lasted longer than any in the base, and may hang"
                          : "grew by more than the limit, but within its noise");
    } else if (of_runs && growth + figures.margin > resolution &&
               exceeds_limit(growth + figures.margin, row.reference)) {
      leave_open(row, "is so noisy that it may have grown by more than the limit");
    } else if (of_runs && !figures.noise && growth > resolution && report_.limit_percent) {
      leave_open(row, "grew, and was measured only once");
    }
  }

  // Too few slow samples to prove anything are still worth a look, if they matter to a whole run.
  bool name_slow_tail(const diff_row& row, double resolution) {
    if (!row.figures.tail || row.at_least) return false;
    const slow_tail& tail = *row.figures.tail;
    const double excess = tail.slowest - tail.usual;
    const bool is_part = row.kind == subject::operation || row.kind == subject::interrupts;
    const double whole = std::max(row.reference, is_part ? longest_run_ : 0);
    if (tail.slowest < far_slower * tail.usual || excess <= 2 * resolution ||
        100 * excess <= report_.limit_percent.value_or(5) * whole) {
      return false;
    }
    const time_scale scale(row.key.foreign ? time_unit::ticks : report_.unit, tail.slowest);
    leave_open(row,
               fmt::format("was far slower in {} of {} {}s: {} in run {}, where the base "
                           "took at most {}",
                           grouped(tail.count), grouped(tail.among), row.per_call ? "call" : "run",
                           scale(tail.slowest), tail.run, scale(tail.usual)));
    return true;
  }

  // An added or removed operator shows in its run's total. A kind of run has no total above it, so
  // it is weighed against the runs that both captures have. What ran once may only have been lost.
  void judge_unpaired(diff_row& row) {
    if (row.kind != subject::total) return;
    const bool added = row.outcome == trend::added;
    const double runs = row.calls[added ? 1 : 0];
    if (!exceeds_limit(runs * std::abs(row.figures.difference()), shared_time_)) return;
    const bool may_be_lost = runs < 2 && report_.runs[added ? 0 : 1].absent != 0;
    if (may_be_lost) return;
    row.over_limit = added && runs >= 2;
    if (!row.over_limit)
      leave_open(row, added ? "is only in the new capture" : "is only in the base");
  }

  void leave_open(const diff_row& row, const std::string& reason) {
    std::string sentence = fmt::format("{} {}.", row.title(), reason);
    if (said_.insert(sentence).second) report_.unsettled.push_back(std::move(sentence));
  }

  void compare_memory() {
    std::map<std::string, both<samples>> peaks;
    both<samples> sums = {samples(1), samples(1)};
    for (size_t side = 0; side < axes_.size(); ++side) {
      for (const allocator_row& allocator : memory_use(axes_.at(side)->traces())) {
        peaks[allocator.name].at(side).push_back({static_cast<double>(allocator.peak)});
        sums.at(side).front().value += static_cast<double>(allocator.peak);
      }
    }
    for (const auto& [name, sides] : peaks) {
      report_.memory.push_back(measured_row(subject::memory, {name}, sides, {}));
    }
    if (peaks.size() > 1 || !std::ranges::all_of(report_.memory, &diff_row::is_paired)) {
      report_.memory.push_back(measured_row(subject::memory, {}, sums, {}));
    }
    for (diff_row& row : report_.memory) {
      if (row.is_paired()) judge(row, 0);
    }
  }

  both<const timeline*> axes_;
  diff_report report_;
  double tick_ = 1;         // of the slowest clock: no smaller change can be seen
  double shared_time_ = 0;  // what the new runs of the kinds that both have took in the base
  double longest_run_ = 0;
  bool lone_samples_ = false;
  bool hidden_by_noise_ = false;
  std::set<std::string> said_;
};

}  // namespace

std::string diff_row::title() const {
  std::string site = site_text(key.name, key.chain, key.instruction);
  std::string runs = key.name.empty() ? "a run" : "run " + key.name;
  if (!new_name.empty()) runs += ", now " + new_name;
  switch (kind) {
    case subject::total: return per_call ? "the base's calls" : runs;
    case subject::operation: return site;
    case subject::memory: return key.name.empty() ? "all allocators" : key.name;
    case subject::whole_run: return runs + ", start to end";
    case subject::whole_span: return site + ", start to end";
    case subject::interrupts: return "interrupts in " + runs;
    case subject::hang: return site + ", still open";
    case subject::lifetime_mean: return site + ", lifetime mean";
    case subject::lifetime_p99: return site + ", lifetime p99";
  }
  return site;
}

std::vector<const diff_row*> diff_report::culprits() const {
  std::vector<const diff_row*> found;
  for (const std::vector<diff_row>* rows : {&operators, &totals, &whole, &lifetime, &memory}) {
    for (const diff_row& row : *rows) {
      const auto explains = [&](const diff_row* other) {
        if (other->key != row.key) return false;
        return (row.kind == subject::whole_run && other->kind == subject::total) ||
               (row.kind == subject::whole_span && other->kind == subject::operation);
      };
      if (row.over_limit && std::ranges::none_of(found, explains)) found.push_back(&row);
    }
  }
  return found;
}

gate_outcome diff_report::outcome() const {
  if (!obstacles.empty() || !culprits().empty()) return gate_outcome::failed;
  return unsettled.empty() ? gate_outcome::passed : gate_outcome::inconclusive;
}

diff_report diff_captures(const timeline& base, const timeline& changed,
                          std::optional<double> limit_percent) {
  return differ(base, changed, limit_percent).run();
}

}  // namespace flatring::host
