// SPDX-License-Identifier: MIT
#include "reports/diff/lifetimes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <tuple>
#include <utility>

#include "model/verdict.hpp"
#include "reports/lifetime/lifetime.hpp"

namespace flatring::host {
namespace {

// With fewer spans, fewer than ten lie beyond the 99th percentile, and chance decides it.
constexpr uint64_t least_spans_for_p99 = 1000;

// A maximum is one sample, so it fails nothing. It is named if it is this many times the base's.
constexpr double far_longer = 1.2;

// Of the mean. No durations with that minimum, mean and maximum scatter more (Bhatia and Davis).
double variance_at_most(const lifetime_row& row) {
  const double spread =
      (static_cast<double>(row.max) - row.mean()) * (row.mean() - static_cast<double>(row.min));
  return std::max(spread, 0.0) / static_cast<double>(row.count);
}

// A capture may have lost nothing, and yet begin where an earlier dump ended.
bool has_every_span(const timeline& axis, const lifetime_report& report) {
  uint64_t held = 0;
  for (const trace& source : axis.traces()) {
    if (source.lifetime) held += std::ranges::count_if(source.events, &event::has_duration);
  }
  uint64_t all = 0;
  for (const lifetime_row& row : report.rows) add_saturating(all, row.count);
  return held >= all && verdict_of(axis.traces()).whole();
}

class lifetime_differ {
 public:
  lifetime_differ(diff_report& report, double tick) : report_(report), tick_(tick) {}

  void compare(const lifetime_row& before, const lifetime_row& after) {
    const operator_key key{before.name, 0, before.instruction};
    const uint64_t spans = std::min(before.count, after.count);
    if (spans < 2) return;
    add(subject::lifetime_mean, key, before.mean(), after.mean(),
        3 * std::sqrt(variance_at_most(before) + variance_at_most(after)));
    if (spans < least_spans_for_p99) return;
    // The ends of the two buckets that face each other.
    const auto& [lower, higher] =
        std::minmax(before.p99, after.p99,
                    [](const auto& one, const auto& other) { return one.value < other.value; });
    const auto blur = static_cast<double>(lower.high - lower.value + higher.value - higher.low);
    add(subject::lifetime_p99, key, static_cast<double>(before.p99.value),
        static_cast<double>(after.p99.value), blur);

    const auto usual = static_cast<double>(before.max);
    const auto longest = static_cast<double>(after.max);
    if (longest > far_longer * usual + tick_ && is_over_limit(longest - usual, usual)) {
      const time_scale scale(report_.unit, longest);
      report_.unsettled.push_back(
          fmt::format("{} once took {} on the device, where the base took at most {}.",
                      site_text(key.name, 0, key.instruction), scale(longest), scale(usual)));
    }
  }

 private:
  bool is_over_limit(double growth, double reference) const {
    return report_.limit_percent && 100 * growth > *report_.limit_percent * reference;
  }

  void add(subject kind, const operator_key& key, double before, double after, double noise) {
    diff_row& row = report_.lifetime.emplace_back(diff_row{kind, key});
    row.figures.before = row.reference = before;
    row.figures.after = after;
    row.figures.noise = noise;
    row.per_call = true;
    const double growth = after - before;
    if (std::abs(growth) > std::max(noise, tick_)) {
      row.outcome = growth > 0 ? trend::more : trend::less;
      // Two percentiles may truly be closer by the whole of their errors.
      row.over_limit = is_over_limit(growth - (kind == subject::lifetime_p99 ? noise : 0), before);
    }
    if (!row.over_limit && growth > tick_ && is_over_limit(growth, before)) {
      report_.unsettled.push_back(row.title() +
                                  " grew by more than the limit, but within its error.");
    }
  }

  diff_report& report_;
  double tick_;
};

}  // namespace

void compare_lifetimes(const timeline& base, const timeline& changed, double tick,
                       diff_report& report) {
  const both<lifetime_report> sides = {lifetime_of(base), lifetime_of(changed)};
  // The events tell more, where they are all there.
  if (has_every_span(base, sides[0]) && has_every_span(changed, sides[1])) return;
  if (sides[0].counted != sides[1].counted) {
    report.warnings.emplace_back(
        "Only one capture has the device's statistics, so they are not used.");
  }
  if (!sides[0].counted || !sides[1].counted) return;

  std::map<std::pair<std::string, int32_t>, const lifetime_row*> earlier;
  for (const lifetime_row& row : sides[0].rows) earlier[{row.name, row.instruction}] = &row;
  lifetime_differ differ(report, tick);
  for (const lifetime_row& row : sides[1].rows) {
    const auto before = earlier.find({row.name, row.instruction});
    if (before != earlier.end()) differ.compare(*before->second, row);
  }
  std::ranges::stable_sort(report.lifetime, std::greater{}, [](const diff_row& row) {
    return std::tuple(row.over_limit, row.outcome != trend::same,
                      std::abs(row.figures.difference()));
  });
  for (size_t side = 0; side < sides.size(); ++side) {
    for (const std::string& flaw : sides.at(side).flaws) {
      report.unsettled.push_back(fmt::format("The {} device's statistics are not whole. {}",
                                             side == 0 ? "base" : "new", flaw));
    }
  }
}

}  // namespace flatring::host
