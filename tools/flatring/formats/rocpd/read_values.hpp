// SPDX-License-Identifier: MIT
//
// What both rocpd readers make of the same columns.
#pragma once

#include <cmath>
#include <cstdlib>
#include <string>
#include <string_view>

#include "formats/rocpd/extdata.hpp"
#include "support/integers.hpp"
#include "support/sqlite.hpp"
#include "time/clock_map.hpp"

namespace flatring::host::rocpd {

// rocpd keeps an argument as text. It stays text unless it is a whole value of one of our types.
inline argument parse_argument(string_pool& strings, std::string_view name, std::string_view type,
                               std::string_view text) {
  argument result{strings.intern(name), {}};
  const auto signed_number = parse_integer<int64_t>(text);
  const auto unsigned_number = parse_integer<uint64_t>(text);
  if (type == argument_types[0] && signed_number) {
    result.value = *signed_number;
  } else if (type == argument_types[1] && unsigned_number) {
    result.value = *unsigned_number;
  } else if (type == argument_types[2]) {
    result.value = std::strtod(std::string(text).c_str(), nullptr);
  } else if (type == argument_types[3]) {
    result.value = text == "true" || text == "1";
  } else {
    result.value = text_value{strings.intern(text)};
  }
  return result;
}

// SQLite stores NaN as NULL.
inline std::variant<int64_t, double> counter_value(const sql::statement& row, int column,
                                                   const counter_extras& extras) {
  if (extras.integer != 0) return extras.integer;
  const double value = row.is_null(column) ? NAN : row.real(column);
  if (extras.real || value != std::trunc(value) || std::abs(value) >= 0x1p53) return value;
  return static_cast<int64_t>(value);
}

inline extent extent_at(const sql::statement& row, int column) {
  const auto size = [&](int axis) {
    return row.is_null(column + axis) ? 1 : row.id(column + axis);
  };
  return {size(0), size(1), size(2)};
}

}  // namespace flatring::host::rocpd
