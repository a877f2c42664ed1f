// SPDX-License-Identifier: MIT
#include "time/clock_map.hpp"

#include <numeric>
#include <tuple>

namespace flatring::host {
namespace {

slope between(const clock_mark& first, const clock_mark& second) {
  return slope::reduced(saturate(second.target - first.target),
                        saturate(second.source - first.source));
}

// By more than any oscillator drifts.
bool much_steeper(slope first, slope second) {
  const wide_unsigned other = wide_unsigned{second.rise} * first.run;
  const wide_unsigned own = wide_unsigned{first.rise} * second.run;
  return own > other && own - other > other / 10;
}

bool disagree(slope first, slope second) {
  return much_steeper(first, second) || much_steeper(second, first);
}

}  // namespace

slope slope::reduced(uint64_t rise, uint64_t run) {
  const uint64_t divisor = std::gcd(rise, run);
  return {rise / divisor, run / divisor};
}

clock_map clock_map::from_rates(const clock_description& clock, uint64_t origin) {
  clock_map result;
  result.before_ = slope::reduced(ns_per_second, clock.hz);
  result.first_ = {{origin, 0}, result.before_};
  segment current = result.first_;
  for (const clock_change& change : clock.changes) {
    const wide_int ticks = std::max<wide_int>(change.ticks, current.from.source);
    current.from.target += current.rate.scale(saturate(ticks - current.from.source));
    current.from.target += change.sleep_ns;
    current.from.source = ticks;
    if (change.hz != 0) current.rate = slope::reduced(ns_per_second, change.hz);
    result.later_.push_back(current);
  }
  return result;
}

std::optional<clock_map> clock_map::from_marks(std::vector<clock_mark> marks,
                                               std::optional<slope> nominal) {
  std::ranges::sort(marks, [](const clock_mark& first, const clock_mark& second) {
    return std::tie(first.source, first.target) < std::tie(second.source, second.target);
  });
  clock_map result;
  std::vector<clock_mark> rising;
  for (const clock_mark& mark : marks) {
    if (rising.empty() ||
        (mark.source > rising.back().source && mark.target > rising.back().target)) {
      rising.push_back(mark);
    }
  }
  if (rising.size() < (nominal ? 1U : 2U)) return std::nullopt;

  slope beyond = rising.size() > 1 ? between(rising.front(), rising.back()) : *nominal;
  if (nominal && disagree(beyond, *nominal)) beyond = *nominal;
  result.before_ = beyond;
  for (size_t index = 0; index < rising.size(); ++index) {
    slope rate = index + 1 < rising.size() ? between(rising[index], rising[index + 1]) : beyond;
    // The source clock stood still for a while. Keep durations true, and jump at the next mark.
    if (nominal && much_steeper(rate, *nominal)) rate = *nominal;
    if (index == 0) {
      result.first_ = {rising[index], rate};
    } else {
      result.later_.push_back({rising[index], rate});
    }
  }
  return result;
}

const clock_map::segment& clock_map::segment_at(wide_int reading) const {
  const auto after = std::ranges::partition_point(
      later_, [&](const segment& part) { return part.from.source <= reading; });
  return after == later_.begin() ? first_ : *(after - 1);
}

}  // namespace flatring::host
