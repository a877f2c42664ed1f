// SPDX-License-Identifier: MIT
#include "reports/diff/pairing.hpp"

#include <algorithm>
#include <boost/math/distributions/students_t.hpp>
#include <cmath>
#include <map>
#include <numeric>
#include <span>

namespace flatring::host {
namespace {

constexpr double cold_factor = 1.15;
constexpr size_t least_to_correlate = 6;
constexpr double chance_of_correlation = 0.001;

bool has_one_input(const both<samples>& sides) {
  return std::ranges::all_of(sides, [&](const samples& side) {
    return std::ranges::all_of(side,
                               [&](const sample& one) { return one.input == sides[0][0].input; });
  });
}

// True where the two sides rise and fall together, as when firmware goes through the same inputs
// without saying so. The first samples are left out: two cold starts prove nothing.
bool keep_step(const both<samples>& sides, double least) {
  const size_t size = sides[0].size();
  if (size != sides[1].size() || size < 2) return false;
  if (std::ranges::equal(sides[0], sides[1], {}, &sample::value, &sample::value)) return true;
  if (size < least_to_correlate) return false;
  const auto log_at = [&](size_t side, size_t index) {
    return std::log(std::max(sides.at(side)[index].value, least) /
                    std::max(sides.at(side)[1].value, least));
  };
  const auto count = static_cast<double>(size - 1);
  both<double> sums{};
  both<double> squares{};
  double products = 0;
  for (size_t index = 1; index < size; ++index) {
    const both<double> logs = {log_at(0, index), log_at(1, index)};
    for (size_t side = 0; side < logs.size(); ++side) {
      sums.at(side) += logs.at(side);
      squares.at(side) += logs.at(side) * logs.at(side);
    }
    products += logs[0] * logs[1];
  }
  const double spread = std::sqrt((squares[0] - sums[0] * sums[0] / count) *
                                  (squares[1] - sums[1] * sums[1] / count));
  if (!(spread > 0)) return false;
  const double t = quantile(complement(boost::math::students_t(count - 2), chance_of_correlation));
  const double correlation = (products - sums[0] * sums[1] / count) / spread;
  return correlation > std::max(0.5, t / std::sqrt(t * t + count - 2));
}

// A first sample is cold if it is clearly slower than every later one of its input, or where its
// input has no later one, than every later one at all. Two samples must be left.
void set_cold_aside(samples& side) {
  const auto later = std::ranges::count(side, false, &sample::first);
  if (later < 2) return;
  std::map<uint32_t, double> slowest_of_input;
  for (const sample& one : side) {
    if (one.first) slowest_of_input[one.input] = -1;
  }
  double slowest = 0;
  for (const sample& one : side) {
    if (one.first) continue;
    slowest = std::max(slowest, one.value);
    const auto same = slowest_of_input.find(one.input);
    if (same != slowest_of_input.end()) same->second = std::max(same->second, one.value);
  }
  std::erase_if(side, [&](const sample& one) {
    if (!one.first) return false;
    const double same = slowest_of_input[one.input];
    return one.value > cold_factor * (same >= 0 ? same : slowest);
  });
}

void add_sample(paired_samples& result, size_t side, const sample& one, double value, double log) {
  result.sides.at(side).push_back(one);
  result.values.at(side).push_back(value);
  result.logs.at(side).push_back(log);
}

// `side` is sorted by input.
std::span<const sample> of_input(const samples& side, const sample& like) {
  const auto [first, last] = std::equal_range(
      side.begin(), side.end(), like,
      [](const sample& one, const sample& other) { return one.input < other.input; });
  return {first, last};
}

// Keeps the inputs that both sides have.
paired_samples pair_by_input(both<samples> sides, double least) {
  for (samples& side : sides) {
    std::ranges::sort(side, {}, [](const sample& one) { return std::pair(one.input, one.value); });
  }
  paired_samples result{.sides = {}, .paired = true, .values = {}, .logs = {}, .levels = {}};
  both<std::vector<double>> values;
  std::vector<double> logs;
  for (auto next = sides[0].begin(); next != sides[0].end();) {
    const std::array groups = {of_input(sides[0], *next), of_input(sides[1], *next)};
    next += std::ssize(groups[0]);
    if (groups[1].empty()) continue;
    logs.clear();
    for (const sample& one : groups[0]) logs.push_back(std::log(std::max(one.value, least)));
    for (size_t side = 0; side < groups.size(); ++side) {
      values.at(side).clear();
      for (const sample& one : groups.at(side)) values.at(side).push_back(one.value);
      std::vector<double>& levels = result.levels.at(side);
      levels.insert(levels.end(), groups[0].size(), trimmed_mean(values.at(side)));
    }
    const double level = trimmed_mean(values[0]);
    const double log_level = trimmed_mean(logs);
    for (size_t side = 0; side < groups.size(); ++side) {
      for (const sample& one : groups.at(side)) {
        add_sample(result, side, one, one.value - level,
                   std::log(std::max(one.value, least)) - log_level);
      }
    }
  }
  return result;
}

paired_samples leave_unpaired(const both<samples>& sides, double least) {
  paired_samples result;
  for (size_t side = 0; side < sides.size(); ++side) {
    for (const sample& one : sides.at(side)) {
      add_sample(result, side, one, one.value, std::log(std::max(one.value, least)));
    }
  }
  result.levels = result.values;
  return result;
}

}  // namespace

double trimmed_mean(const std::vector<double>& sorted) {
  const auto cut = static_cast<ptrdiff_t>(sorted.size() / 5);
  return std::accumulate(sorted.begin() + cut, sorted.end() - cut, 0.0) /
         static_cast<double>(std::ssize(sorted) - 2 * cut);
}

paired_samples pair_samples(both<samples> sides, double least) {
  if (has_one_input(sides) && keep_step(sides, least)) {
    for (samples& side : sides) {
      for (uint32_t index = 0; index < side.size(); ++index) side[index].input = index;
    }
  }
  for (samples& side : sides) set_cold_aside(side);
  paired_samples result;
  if (!has_one_input(sides)) result = pair_by_input(sides, least);
  // Pairing that uses little of either side tells less than none.
  if (2 * result.sides[0].size() < sides[0].size() &&
      2 * result.sides[1].size() < sides[1].size()) {
    result = leave_unpaired(sides, least);
  }
  for (std::vector<double>& levels : result.levels) std::ranges::sort(levels);
  return result;
}

}  // namespace flatring::host
