// SPDX-License-Identifier: MIT
#include "reports/diff/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

namespace flatring::host {
namespace {

// The chance that noise alone passes for growth in any of these rows. They share it equally.
constexpr double chance_for_runs = 0.01;
constexpr double chance_for_operators = 0.004;

double sum_of(const samples& list) {
  double sum = 0;
  for (const sample& one : list) sum += one.value;
  return sum;
}

bool has_runs(const kind_samples& kind) {
  return !kind.complete.self.empty() || !kind.partial.self.empty();
}

size_t shared_names(const kind_samples& first, const kind_samples& second) {
  return std::ranges::count_if(first.complete.span_names, [&](const std::string& name) {
    return second.complete.span_names.contains(name);
  });
}

// Of runs that lost events, those that kept about as much as any.
samples fullest(samples partial) {
  const double most = partial.empty() ? 0 : std::ranges::max(partial, {}, &sample::value).value;
  std::erase_if(partial, [&](const sample& one) { return one.value < most / 2; });
  return partial;
}

class row_maker {
 public:
  row_maker(time_samples times, double tick, diff_report& report)
      : times_(std::move(times)), report_(report) {
    const auto meter = [&](double chance, size_t rows) {
      return change_meter{chance / static_cast<double>(std::max<size_t>(rows, 1)),
                          report.limit_percent.value_or(5) / 100, tick};
    };
    for_runs_ = meter(chance_for_runs, times_.kinds.size());
    for_operators_ = meter(chance_for_operators, times_.operators.size());
  }

  void run() {
    for (const auto& [key, sides] : times_.operators) add_operator(key, sides);
    const bool any_shared = std::ranges::any_of(times_.kinds, [](const auto& kind) {
      return has_runs(kind.second[0]) && has_runs(kind.second[1]);
    });
    if (any_shared) {
      pair_renamed_kinds();
    } else {
      pool_kinds();
    }
    for (const auto& [name, sides] : times_.kinds) add_kind(name, sides);
    const bool by_runs = std::ranges::any_of(report_.totals, &diff_row::is_paired);
    if (!by_runs) total_without_runs();
    // A run's whole time is that of the task that began it, and tells nothing of the others.
    if (!by_runs || times_.several_tasks) add_outermost_spans(by_runs);
    for (const auto& [name, sides] : times_.open) add_hang(name, sides);
    lend_noise();
  }

 private:
  void add_operator(const operator_key& key, const both<operator_samples>& sides) {
    const bool per_call = std::ranges::any_of(sides, [](const operator_samples& side) {
      return side.per_run.empty() && !side.per_call.empty();
    });
    const auto list = per_call ? &operator_samples::per_call : &operator_samples::per_run;
    change_meter measure = for_operators_;
    if (key.foreign) measure.resolution = 1;
    diff_row row = measured_row(subject::operation, key, {sides[0].*list, sides[1].*list}, measure);
    row.per_call = per_call;
    for (size_t side = 0; side < sides.size(); ++side) {
      const operator_samples& own = sides.at(side);
      const auto runs = static_cast<double>(std::max<size_t>(own.per_run.size(), 1));
      row.calls.at(side) = per_call ? static_cast<double>(own.per_call.size())
                                    : static_cast<double>(own.calls_in_runs) / runs;
    }
    if (!sides[0].per_call.empty()) {
      const double in_children = std::max(sides[0].duration - sum_of(sides[0].per_call), 0.0) /
                                 static_cast<double>(sides[0].per_call.size());
      row.reference += per_call ? in_children : in_children * row.calls[0];
    }
    report_.operators.push_back(std::move(row));
  }

  // A kind that only the base has is taken for the new kind with most of its spans' names.
  void pair_renamed_kinds() {
    const auto only_in = [](size_t side, const both<kind_samples>& sides) {
      return has_runs(sides.at(side)) && !has_runs(sides.at(1 - side));
    };
    for (auto& [name, sides] : times_.kinds) {
      if (!only_in(0, sides)) continue;
      auto best = times_.kinds.end();
      size_t most = 0;
      for (auto other = times_.kinds.begin(); other != times_.kinds.end(); ++other) {
        const size_t shared =
            only_in(1, other->second) ? shared_names(sides[0], other->second[1]) : 0;
        if (shared > most) best = other;
        most = std::max(most, shared);
      }
      if (most == 0) continue;
      new_names_[name] = best->second[1].last_name;
      sides[1] = std::move(best->second[1]);
      times_.kinds.erase(best);
    }
  }

  // Where no runs share a name, all are of one kind.
  void pool_kinds() {
    both<kind_samples> all;
    for (const auto& [name, sides] : times_.kinds) {
      for (size_t side = 0; side < sides.size(); ++side) {
        for (const auto part : {&kind_samples::complete, &kind_samples::partial}) {
          for (const auto list :
               {&run_samples::self, &run_samples::whole, &run_samples::interrupts}) {
            std::ranges::copy(sides.at(side).*part.*list,
                              std::back_inserter(all.at(side).*part.*list));
          }
        }
      }
    }
    times_.kinds.clear();
    if (has_runs(all[0]) && has_runs(all[1])) times_.kinds[""] = std::move(all);
  }

  void add_kind(const std::string& name, const both<kind_samples>& sides) {
    const auto lacks_whole = [&](size_t side) {
      return sides.at(side).complete.self.empty() && has_runs(sides.at(side));
    };
    if (lacks_whole(0) || lacks_whole(1)) {
      if (!has_runs(sides[0]) || !has_runs(sides[1])) return;
      report_.unsettled.push_back(fmt::format(
          "No {} is whole in {}, so work may have been added unseen. Record with a larger ring.",
          name.empty() ? "run" : "run " + name, lacks_whole(0) ? "the base" : "the new capture"));
      if (lacks_whole(0)) return;
    }
    const auto row_of = [&](subject kind, samples run_samples::*list) -> std::optional<diff_row> {
      const both<samples> lists = {sides[0].complete.*list, lacks_whole(1)
                                                                ? fullest(sides[1].partial.*list)
                                                                : sides[1].complete.*list};
      if (lists[0].empty() && lists[1].empty()) return std::nullopt;
      diff_row row = measured_row(kind, {name}, lists, for_runs_);
      row.calls = {static_cast<double>(lists[0].size()), static_cast<double>(lists[1].size())};
      row.at_least = lacks_whole(1);
      if (new_names_.contains(name)) row.new_name = new_names_[name];
      // The least that a run took can show growth, and nothing else.
      if (row.at_least && row.figures.difference() <= 0) return std::nullopt;
      return row;
    };
    const auto total = row_of(subject::total, &run_samples::self);
    if (total) report_.totals.push_back(*total);
    const auto whole = row_of(subject::whole_run, &run_samples::whole);
    if (whole && whole->is_paired()) report_.whole.push_back(*whole);
    // More time in handlers for each run may only mean longer pauses between the runs.
    if (!total || !total->is_paired() ||
        times_.interrupt_share[1] <= times_.interrupt_share[0] * (1 + for_runs_.limit)) {
      return;
    }
    if (auto row = row_of(subject::interrupts, &run_samples::interrupts)) {
      row->reference += total->reference;
      report_.whole.push_back(*row);
    }
  }

  // What the base's calls would take now, with their share of the work that was added.
  void total_without_runs() {
    report_.totals.clear();
    diff_row total{subject::total, {}};
    total.per_call = true;
    double variance = 0;
    double margins = 0;
    double added = 0;
    const diff_row* pacer = nullptr;  // the operator whose calls tell how long each capture is
    for (const diff_row& row : report_.operators) {
      const both<operator_samples>& sides = times_.operators.at(row.key);
      if (row.outcome == trend::added && !row.key.foreign) added += sum_of(sides[1].per_call);
      if (!row.is_paired() || !row.per_call) continue;
      total.calls[0] = total.calls[1] += row.calls[0];
      if (row.key.foreign) continue;
      total.reference = total.figures.before += row.calls[0] * row.figures.before;
      total.figures.after += row.calls[0] * row.figures.after;
      variance += std::pow(row.calls[0] * row.figures.noise.value_or(0), 2);
      margins += std::pow(row.calls[0] * row.figures.margin, 2);
      if (!sides[0].in_interrupt && (pacer == nullptr || row.calls[0] > pacer->calls[0]))
        pacer = &row;
    }
    if (total.calls[0] == 0) return;
    total.figures.noise = std::sqrt(variance);
    total.figures.margin = std::sqrt(margins);
    if (pacer != nullptr) {
      total.figures.after += added * pacer->calls[0] / pacer->calls[1];
      check_mix_of_calls(total.reference);
    }
    report_.totals.push_back(total);
  }

  // Without runs, more calls of one operator than of another may be more work or another cut.
  void check_mix_of_calls(double total) {
    const auto repeats = [&](const diff_row& row) {
      return row.per_call && !row.key.foreign && std::min(row.calls[0], row.calls[1]) > 2;
    };
    double length = HUGE_VAL;  // of the new capture, as a multiple of the base
    for (const diff_row& row : report_.operators) {
      if (!repeats(row) || times_.operators.at(row.key)[0].in_interrupt) continue;
      length = std::min(length, (row.calls[1] + 1) / (row.calls[0] - 1));
    }
    for (const diff_row& row : report_.operators) {
      const double more_calls = (row.calls[1] - 1) / length - row.calls[0];
      if (!repeats(row) || more_calls * row.figures.after <= for_runs_.limit * total) continue;
      report_.unsettled.push_back(fmt::format(
          "{} is called more often than before, beside the other spans. Call begin_run() before "
          "each unit of work to settle that.",
          row.title()));
    }
  }

  void add_outermost_spans(bool only_with_children) {
    for (const auto& [key, sides] : times_.operators) {
      if (sides[0].outermost.empty() || sides[1].outermost.empty()) continue;
      if (only_with_children && !sides[0].has_children && !sides[1].has_children) continue;
      const change_meter& measure = sides[0].has_children ? for_runs_ : for_operators_;
      diff_row& row = report_.whole.emplace_back(measured_row(
          subject::whole_span, key, {sides[0].outermost, sides[1].outermost}, measure));
      row.per_call = true;
    }
  }

  // An open span is held against the longest of its name in the base, or else in the new capture.
  void add_hang(const std::string& name, const both<open_samples>& sides) {
    // What never ended in the base either is a main loop.
    if (!sides[1].longest_open || (sides[0].longest_open && !sides[0].longest_ended)) return;
    double usual = std::max(sides[0].longest_ended.value_or(0), sides[0].longest_open.value_or(0));
    if (!sides[0].longest_ended) {
      if (!sides[1].longest_ended) {
        report_.unsettled.push_back(fmt::format(
            "{} is still open in the new capture, and the base has no span of that name.", name));
        return;
      }
      usual = *sides[1].longest_ended;
    }
    if (*sides[1].longest_open <= usual) return;
    // It is one sample, so its noise is unknown. Twice the longest is beyond doubt.
    diff_row row{subject::hang, {name}, {usual, *sides[1].longest_open, usual}};
    row.per_call = row.at_least = true;
    row.reference = usual;
    report_.whole.push_back(std::move(row));
  }

  // What ran only once, such as loading, is taken to be as noisy as the typical repeated span.
  void lend_noise() {
    std::vector<double> shares;
    for (const auto& [key, sides] : times_.operators) {
      const samples& runs = sides[0].per_run;
      if (runs.size() < 2) continue;
      const measured_change lone = for_operators_({runs, {runs.back()}});
      if (lone.before > 0) shares.push_back(std::sqrt(2.0) * lone.noise.value_or(0) / lone.before);
    }
    if (shares.empty()) return;
    std::ranges::sort(shares);
    for (std::vector<diff_row>* rows : {&report_.operators, &report_.totals, &report_.whole}) {
      for (diff_row& row : *rows) {
        if (row.figures.noise || !row.is_paired()) continue;
        row.figures.noise = shares[shares.size() / 2] * row.figures.before;
      }
    }
  }

  time_samples times_;
  diff_report& report_;
  change_meter for_runs_;
  change_meter for_operators_;
  std::map<std::string, std::string> new_names_;
};

}  // namespace

diff_row measured_row(subject kind, operator_key key, const both<samples>& sides,
                      const change_meter& measure) {
  const auto& [before, after] = sides;
  diff_row row{kind, std::move(key)};
  row.figures = measure({before.empty() ? after : before, after.empty() ? before : after});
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

void measure_times(time_samples times, double tick, diff_report& report) {
  row_maker(std::move(times), tick, report).run();
}

}  // namespace flatring::host
