// SPDX-License-Identifier: MIT
//
// Turns the readings of one clock into those of another: a line in segments that never falls.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/system.hpp"
#include "support/arithmetic.hpp"

namespace flatring::host {

inline constexpr uint64_t ns_per_second = 1'000'000'000;

// `rise` units of the target clock pass in `run` units of the source clock.
struct slope {
  uint64_t rise = 1;
  uint64_t run = 1;

  static slope reduced(uint64_t rise, uint64_t run);

  // Rounds down, and stops at 2^64 - 1.
  uint64_t scale(uint64_t length) const {
    const wide_unsigned product = wide_unsigned{length} * rise;
    if (product >> 64 != 0) {
      return static_cast<uint64_t>(std::min<wide_unsigned>(product / run, UINT64_MAX));
    }
    return run == 1 ? static_cast<uint64_t>(product) : static_cast<uint64_t>(product) / run;
  }
};

// One moment, on both clocks.
struct clock_mark {
  wide_int source = 0;
  wide_int target = 0;
};

class clock_map {
 public:
  // Changes nothing.
  clock_map() = default;

  // From ticks to nanoseconds; `origin` becomes 0. The clock's rate must be known. A reading taken
  // at the very tick of a sleep counts as after it.
  static clock_map from_rates(const clock_description& clock, uint64_t origin);

  // Through the marks, which correct offset and drift. `nominal` is what the declared rates imply.
  // Fails without a mark, or with only one and no nominal slope.
  static std::optional<clock_map> from_marks(std::vector<clock_mark> marks,
                                             std::optional<slope> nominal);

  wide_int operator()(wide_int reading) const {
    if (reading < first_.from.source) {
      return first_.from.target - before_.scale(saturate(first_.from.source - reading));
    }
    const segment& part = later_.empty() ? first_ : segment_at(reading);
    return part.from.target + part.rate.scale(saturate(reading - part.from.source));
  }

 private:
  struct segment {
    clock_mark from;
    slope rate;
  };

  const segment& segment_at(wide_int reading) const;

  slope before_;
  segment first_;
  std::vector<segment> later_;
};

}  // namespace flatring::host
