// SPDX-License-Identifier: MIT
#include "reports/diff/noise.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <numeric>

namespace flatring::host {
namespace {

struct estimate {
  double mean = 0;
  double variance = 0;  // of that mean
  double kept = 0;      // samples
};

estimate estimate_mean(const std::vector<double>& sorted, bool trim) {
  const auto cut = static_cast<ptrdiff_t>(trim ? sorted.size() / 5 : 0);
  const auto first = sorted.begin() + cut;
  const auto last = sorted.end() - cut;
  const auto kept = static_cast<double>(last - first);
  const double sum = std::accumulate(first, last, 0.0);
  if (kept < 2) return {sum, 0, kept};

  // For the variance, each sample that was cut counts as the nearest one kept.
  const double low = *first;
  const double high = *(last - 1);
  const double centre =
      (sum + static_cast<double>(cut) * (low + high)) / static_cast<double>(sorted.size());
  double squares = 0;
  for (const double sample : sorted) squares += std::pow(std::clamp(sample, low, high) - centre, 2);
  return {sum / kept, squares / (kept * (kept - 1)), kept};
}

// The value that Student's t exceeds, in either direction, with that chance. Fewer than two degrees
// of freedom count as two, since the true value would hide almost any change.
double critical_t(double chance, double freedom) {
  const boost::math::students_t distribution(std::max(2.0, freedom));
  return quantile(complement(distribution, chance / 2));
}

measured_change compare(estimate before, estimate after, double chance) {
  measured_change change{before.mean, after.mean, std::nullopt};
  if (before.kept < 2 && after.kept < 2) return change;
  if (before.kept < 2 || after.kept < 2) {
    // The lone sample is taken to scatter as the other side's do.
    const estimate& several = before.kept < 2 ? after : before;
    change.noise =
        critical_t(chance, several.kept - 1) * std::sqrt(several.variance * (several.kept + 1));
    return change;
  }
  const double variance = before.variance + after.variance;
  change.noise = 0;
  if (variance == 0) return change;
  const double freedom = std::pow(variance, 2) / (std::pow(before.variance, 2) / (before.kept - 1) +
                                                  std::pow(after.variance, 2) / (after.kept - 1));
  change.noise = critical_t(chance, freedom) * std::sqrt(variance);
  return change;
}

bool stands_out(const measured_change& change) {
  return std::abs(change.difference()) > change.noise.value_or(0);
}

}  // namespace

change_meter::change_meter(size_t comparisons)
    : chance_(0.01 / static_cast<double>(std::max<size_t>(comparisons, 3))) {}

measured_change change_meter::operator()(std::vector<double> before,
                                         std::vector<double> after) const {
  std::ranges::sort(before);
  std::ranges::sort(after);
  const measured_change trimmed =
      compare(estimate_mean(before, true), estimate_mean(after, true), chance_);
  const measured_change plain =
      compare(estimate_mean(before, false), estimate_mean(after, false), chance_);
  const bool plain_sees_more =
      stands_out(plain) &&
      (!stands_out(trimmed) || std::abs(plain.difference()) > 2 * std::abs(trimmed.difference()));
  return plain_sees_more ? plain : trimmed;
}

}  // namespace flatring::host
