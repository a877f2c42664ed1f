// SPDX-License-Identifier: MIT
//
// What a trace can plot over time: its counters, and the bytes in use in each allocator.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "time/lanes.hpp"

namespace flatring::host {

struct series_point {
  uint64_t time = 0;
  std::variant<int64_t, double> value;  // holds until the next point
};

struct series {
  std::string name;
  std::string unit;
  bool is_memory = false;
  std::vector<series_point> points;  // in time order; never empty
};

// A dispatch's counters stand where the layout draws its start.
std::vector<series> collect_series(const timeline& axis, size_t trace_index,
                                   const lane_layout& layout);

}  // namespace flatring::host
