// SPDX-License-Identifier: MIT
#include "time/sync_marks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string>

namespace flatring::host {
namespace {

// What passed on each clock in the stretches where they disagree.
struct disagreement {
  double target = 0;
  double source = 0;
};

std::string describe_factor(const disagreement& sum, std::string_view name,
                            std::string_view reference) {
  if (sum.source <= 0) return fmt::format("the clock of {} stood still or went back", name);
  if (sum.target <= 0) return fmt::format("the clock of {} stood still", reference);
  const bool more = sum.target > sum.source;
  return fmt::format("{} counts {:.3g} times as much time as {}", more ? reference : name,
                     more ? sum.target / sum.source : sum.source / sum.target,
                     more ? name : reference);
}

}  // namespace

core_marks marks_by_id(const clock_description& clock, const std::vector<wide_int>& times) {
  core_marks result;
  const std::vector<core_sync>& marks = clock.core_syncs;
  for (size_t index = 0; index < marks.size(); ++index) {
    result[marks[index].id].times.push_back(times[index]);
  }
  if (marks.empty() || marks.back().number < marks.size() + clock.agent_syncs.size()) return result;
  // Some were lost. The device numbers all its marks in one series, so a number tells how many of
  // an id came before only where there are no others.
  const bool one_series = result.size() == 1 && clock.agent_syncs.empty() &&
                          marks.back().number - marks.front().number + size_t{1} == marks.size();
  for (auto& [id, series] : result) {
    series.first = one_series ? std::optional<uint64_t>(marks.front().number) : std::nullopt;
  }
  return result;
}

mark_pairs shared_marks(const core_marks& own, const core_marks& known) {
  mark_pairs pairs;
  for (const auto& [id, mine] : own) {
    const auto found = known.find(id);
    if (found == known.end()) continue;
    const mark_series& theirs = found->second;
    const size_t before = pairs.marks.size();
    if (mine.times.size() == 1 && theirs.times.size() == 1) {
      pairs.marks.push_back({mine.times[0], theirs.times[0]});
    } else if (mine.first == 0U && theirs.first == 0U && mine.times.size() != theirs.times.size()) {
      continue;  // one core missed a mark, or its capture is older
    } else if (mine.first && theirs.first) {
      for (size_t index = 0; index < mine.times.size(); ++index) {
        const uint64_t other = *mine.first + index - *theirs.first;
        if (other < theirs.times.size()) {
          pairs.marks.push_back({mine.times[index], theirs.times[other]});
        }
      }
    }
    if (pairs.marks.size() == before) pairs.ambiguous_id = id;
  }
  return pairs;
}

doubt ambiguous_marks(uint32_t id) {
  return {doubt_code::cores_ambiguous,
          fmt::format("Sync mark {} is used repeatedly and the earlier marks were lost, so those "
                      "of the cores cannot be paired. Give each mark an id of its own, such as a "
                      "count that both cores keep.",
                      id)};
}

std::optional<doubt> check_marks(std::vector<clock_mark> marks, std::optional<slope> nominal,
                                 double tick, std::string_view name, std::string_view reference) {
  if (marks.size() < 2) return std::nullopt;
  std::ranges::stable_sort(marks, {}, &clock_mark::target);
  const slope rate = nominal.value_or(slope{});
  disagreement ahead;
  disagreement behind;
  clock_mark from = marks.front();
  for (const clock_mark& mark : marks) {
    const auto target = static_cast<double>(mark.target - from.target);
    const double source = static_cast<double>(mark.source - from.source) *
                          static_cast<double>(rate.rise) / static_cast<double>(rate.run);
    const double allowed = std::min(target, source) / 10 + 2 * tick;
    if (source < 0 || (nominal && std::abs(target - source) > allowed)) {
      disagreement& sum = target > source ? ahead : behind;
      sum.target += target;
      sum.source += source;
    } else if (std::max(target, source) < 100 * tick) {
      continue;  // too close to tell a tenth from rounding, so measure on from the same mark
    }
    from = mark;
  }
  const bool mostly_ahead = ahead.target - ahead.source > behind.source - behind.target;
  const disagreement& sum = mostly_ahead ? ahead : behind;
  if (sum.target == sum.source) return std::nullopt;
  return doubt{doubt_code::clock_disagrees,
               fmt::format("The sync marks of {} disagree with the stated clock rates: {}. Check "
                           "the rates, declare each change and sleep, and see that the counters "
                           "are powered.",
                           name, describe_factor(sum, name, reference))};
}

}  // namespace flatring::host
