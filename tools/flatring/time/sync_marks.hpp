// SPDX-License-Identifier: MIT
//
// Pairs the sync marks of two cores, and holds marks against the rates that were stated.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "model/trace.hpp"
#include "time/clock_map.hpp"

namespace flatring::host {

// The moments that carried one id on one core, in order.
struct mark_series {
  std::vector<wide_int> times;
  std::optional<uint64_t> first = 0;  // how many came before them; none where that is not known
};

using core_marks = std::map<uint32_t, mark_series>;

// `times` has one entry for each of clock.core_syncs.
core_marks marks_by_id(const clock_description& clock, const std::vector<wide_int>& times);

struct mark_pairs {
  std::vector<clock_mark> marks;
  std::optional<uint32_t> ambiguous_id;  // used on both sides, but its marks cannot be paired
};

// An id that is used again pairs up in order.
mark_pairs shared_marks(const core_marks& own, const core_marks& known);

doubt ambiguous_marks(uint32_t id);

// A clock_disagrees where, between two marks, the clock of `name` and that of `reference` differ by
// over a tenth from `nominal`. `tick` is the longer of their two ticks, in the target's unit.
std::optional<doubt> check_marks(std::vector<clock_mark> marks, std::optional<slope> nominal,
                                 double tick, std::string_view name, std::string_view reference);

}  // namespace flatring::host
