// SPDX-License-Identifier: MIT
#include "reports/diff/noise.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

#include "reports/diff/pairing.hpp"

namespace flatring::host {
namespace {

constexpr double chance_beyond_margin = 0.05;
constexpr double chance_of_tail = 0.05;
constexpr double scatters_to_fence = 3;

struct estimate {
  double mean = 0;
  double variance = 0;  // of that mean
  double kept = 0;      // samples
};

estimate estimate_mean(std::vector<double> values, bool trim) {
  std::ranges::sort(values);
  const auto cut = static_cast<ptrdiff_t>(trim ? values.size() / 5 : 0);
  const auto first = values.begin() + cut;
  const auto last = values.end() - cut;
  const auto kept = static_cast<double>(last - first);
  const double low = *first;
  const double high = *(last - 1);
  if (low == high) return {low, 0, kept};

  // For the variance, each sample that was cut counts as the nearest one kept.
  const double sum = std::accumulate(first, last, 0.0);
  const double centre =
      (sum + static_cast<double>(cut) * (low + high)) / static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += std::pow(std::clamp(value, low, high) - centre, 2);
  return {sum / kept, squares / (kept * (kept - 1)), kept};
}

// Of the difference between two means.
struct uncertainty {
  double deviation = 0;
  double freedom = 0;

  // The error that is exceeded, in one direction, with that chance. Fewer than two degrees of
  // freedom count as two, since the true value would hide almost any change.
  double at(double chance) const {
    if (deviation == 0) return 0;
    const boost::math::students_t distribution(std::max(2.0, freedom));
    return deviation * quantile(complement(distribution, chance));
  }
};

// By Welch's rule. A lone sample is taken to scatter as the other side's do.
uncertainty uncertainty_of(const estimate& before, const estimate& after) {
  if (before.kept < 2 || after.kept < 2) {
    const estimate& several = before.kept < 2 ? after : before;
    return {std::sqrt(several.variance * (several.kept + 1)), several.kept - 1};
  }
  const double variance = before.variance + after.variance;
  if (variance == 0) return {};
  return {std::sqrt(variance),
          std::pow(variance, 2) / (std::pow(before.variance, 2) / (before.kept - 1) +
                                   std::pow(after.variance, 2) / (after.kept - 1))};
}

// Yuen's test, on logarithms, because the scatter of a time grows with the time.
measured_change typical_change(const paired_samples& data, double chance) {
  measured_change change{trimmed_mean(data.levels[0]), trimmed_mean(data.levels[1]), std::nullopt};
  const estimate before = estimate_mean(data.logs[0], true);
  const estimate after = estimate_mean(data.logs[1], true);
  if (before.kept < 2 && after.kept < 2) return change;
  const uncertainty error = uncertainty_of(before, after);
  const double bound = error.at(chance);
  const double sign = change.difference() < 0 ? -1 : 1;
  change.noise = change.before * std::abs(std::expm1(sign * bound));
  if (sign * (after.mean - before.mean) <= bound) {
    change.noise = std::max(*change.noise, std::abs(change.difference()));
  }
  change.margin = change.after * std::expm1(error.at(chance_beyond_margin));
  return change;
}

// Welch's test.
measured_change mean_change(const paired_samples& data, double chance) {
  const estimate before = estimate_mean(data.values[0], false);
  const estimate after = estimate_mean(data.values[1], false);
  const double level = data.paired ? estimate_mean(data.levels[0], false).mean : 0;
  const uncertainty error = uncertainty_of(before, after);
  return {level + before.mean, level + after.mean, error.at(chance),
          error.at(chance_beyond_margin)};
}

// How far the logarithms scatter where nothing has become slower: those of the base, or the new
// ones that are below the base's mean. A slowdown adds to neither.
double quiet_scatter(const paired_samples& data) {
  const estimate base = estimate_mean(data.logs[0], false);
  double squares = 0;
  double below = 0;
  for (const double log : data.logs[1]) {
    if (log >= base.mean) continue;
    squares += std::pow(log - base.mean, 2);
    ++below;
  }
  // After a speed-up, most are below, and their distance is no scatter.
  const bool faster = 4 * below > 3 * static_cast<double>(data.logs[1].size());
  return std::sqrt(
      std::max(base.variance * base.kept, faster ? 0 : squares / std::max(below, 1.0)));
}

// A first sample alone makes no tail: it may only be cold.
std::optional<slow_tail> tail_of(const paired_samples& data, double gap) {
  const double most = std::ranges::max(data.logs[0]);
  const samples& changed = data.sides[1];
  slow_tail tail{.among = changed.size()};
  double farthest = 0;
  for (size_t index = 0; index < changed.size(); ++index) {
    const double excess = data.logs[1][index] - most;
    if (excess <= gap) continue;
    ++tail.count;
    if (changed[index].first || excess <= farthest) continue;
    farthest = excess;
    tail.run = changed[index].run;
    tail.slowest = changed[index].value;
    tail.usual = tail.slowest / std::exp(excess);
  }
  return farthest > 0 ? std::optional(tail) : std::nullopt;
}

// Fisher's exact test: the chance that so many of the slowest samples are all new ones.
bool is_beyond_chance(const slow_tail& tail, size_t base_samples) {
  double chance = 1;
  for (size_t taken = 0; taken < tail.count; ++taken) {
    chance *= static_cast<double>(tail.among - taken) /
              static_cast<double>(tail.among + base_samples - taken);
  }
  return chance < chance_of_tail * (1 - 1e-9);
}

bool stands_out(const measured_change& change) {
  return std::abs(change.difference()) > change.noise.value_or(0);
}

}  // namespace

measured_change change_meter::operator()(both<samples> sides) const {
  const paired_samples data = pair_samples(std::move(sides), resolution / 2);
  measured_change chosen = typical_change(data, chance);
  if (chosen.noise) {
    measured_change mean = mean_change(data, chance);
    // Trimming few samples wastes some, so the plain mean may bound the change more closely.
    chosen.margin =
        std::clamp(mean.difference() + mean.margin - chosen.difference(), 0.0, chosen.margin);
    const double scatter = quiet_scatter(data);
    const auto tail = tail_of(data, std::log1p(limit) + scatters_to_fence * scatter);
    if (tail && is_beyond_chance(*tail, data.sides[0].size()) && !stands_out(mean)) {
      // The spread of the new samples is then the change itself, and no noise.
      const auto base = static_cast<double>(data.sides[0].size());
      const double share = scatter * std::sqrt(1 / base + 1 / static_cast<double>(tail->among));
      mean.noise = uncertainty{mean.before * share, base - 1}.at(chance);
    }
    const auto matters = [&](const measured_change& change) {
      return stands_out(change) && change.difference() > limit * change.before;
    };
    const bool mean_sees_more =
        matters(mean) && (!matters(chosen) || mean.difference() > 2 * chosen.difference());
    if (mean_sees_more || (stands_out(mean) && !stands_out(chosen))) chosen = mean;
    chosen.tail = tail;
  }
  chosen.paired = data.paired;
  return chosen;
}

}  // namespace flatring::host
