// SPDX-License-Identifier: MIT
//
// Statistics that merge, held against the durations themselves.
#include "model/statistics.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "reports/summary/durations.hpp"

using namespace flatring::host;

namespace {

// Spread over as many doublings as the seed says, with some zeros and repeats.
std::vector<uint64_t> sorted_durations(unsigned seed) {
  std::mt19937_64 random(seed);
  std::vector<uint64_t> durations(1 + random() % 900);
  for (uint64_t& duration : durations)
    duration = random() >> (63 - seed % 50 + random() % (1 + seed % 50));
  std::ranges::sort(durations);
  return durations;
}

uint64_t at_percentile(const std::vector<uint64_t>& sorted, unsigned percentage) {
  return sorted[(sorted.size() * percentage + 99) / 100 - 1];
}

void check_against(const duration_statistics& figures, const std::vector<uint64_t>& sorted) {
  CHECK(figures.count() == sorted.size());
  CHECK(figures.total() == std::accumulate(sorted.begin(), sorted.end(), uint64_t{0}));
  CHECK(figures.min() == sorted.front());
  CHECK(figures.max() == sorted.back());
  for (const unsigned percentage : {1U, 50U, 90U, 99U, 100U}) {
    const ranked_duration found = figures.percentile(percentage);
    const uint64_t truth = at_percentile(sorted, percentage);
    CHECK((found.low <= truth && truth <= found.high));
    CHECK(std::abs(static_cast<double>(found.value) - static_cast<double>(truth)) <=
          static_cast<double>(truth) * (found.error_percent() / 100 + 1e-12));

    rank_search search(found, 16);
    while (!search.is_exact()) {
      for (const uint64_t duration : sorted) search.add(duration);
      REQUIRE(search.end_pass());
    }
    CHECK(search.result().value == truth);
  }
}

}  // namespace

TEST_CASE("spans and merged rows give exact totals, and percentiles within the stated error") {
  for (unsigned seed = 0; seed != 200; ++seed) {
    CAPTURE(seed);
    const std::vector<uint64_t> sorted = sorted_durations(seed);
    std::vector<uint64_t> durations = sorted;
    std::shuffle(durations.begin(), durations.end(), std::mt19937(seed));
    std::array<duration_statistics, 3> parts;
    for (const uint64_t duration : durations) parts.at(duration % 3).add(duration);
    parts[0].merge(parts[1]);
    parts[0].merge(parts[2]);
    check_against(parts[0], sorted);
    CHECK(parts[0].percentile(90).error_percent() < 6);
  }
}

TEST_CASE("a device's histogram merges with spans, unless it contradicts itself") {
  for (unsigned seed = 0; seed != 100; ++seed) {
    CAPTURE(seed);
    std::vector<uint64_t> durations = sorted_durations(seed);
    std::array<uint32_t, 32> counts{};
    device_histogram counted{0, durations.front(), durations.back(), 0, counts};
    const auto bucket_of = [&](uint64_t duration) {
      return duration_code(duration) >> counted.shift;
    };
    while (bucket_of(counted.max) - bucket_of(counted.min) >= counts.size()) ++counted.shift;
    for (const uint64_t duration : durations) {
      counted.total += duration;
      ++counts.at(bucket_of(duration) % counts.size());
    }
    duration_statistics figures;
    for (const uint64_t duration : sorted_durations(seed + 7)) {
      figures.add(durations.emplace_back(duration));
    }
    REQUIRE(figures.merge(counted));
    counted.min = counted.max + 1;
    CHECK_FALSE(figures.merge(counted));
    std::ranges::sort(durations);
    check_against(figures, durations);
  }
}

TEST_CASE("kept durations give exact percentiles, on either side of 32 bits") {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const std::vector<uint64_t> sorted = sorted_durations(seed);
    std::vector<uint64_t> shuffled = sorted;
    std::ranges::shuffle(shuffled, std::mt19937(seed));
    duration_series series;
    for (const uint64_t duration : shuffled) series.add(duration);
    const distribution found = series.figures();
    CHECK(found.total == std::accumulate(sorted.begin(), sorted.end(), uint64_t{0}));
    CHECK(std::array{found.min, found.p50, found.p90, found.p99, found.max} ==
          std::array{sorted.front(), at_percentile(sorted, 50), at_percentile(sorted, 90),
                     at_percentile(sorted, 99), sorted.back()});
  }
}
