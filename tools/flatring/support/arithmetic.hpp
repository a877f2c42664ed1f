// SPDX-License-Identifier: MIT
//
// Integer arithmetic that cannot wrap, for times and sizes that come from a capture.
#pragma once

#include <cstdint>

namespace flatring::host {

__extension__ using wide_int = __int128;
__extension__ using wide_unsigned = unsigned __int128;

constexpr uint64_t saturate(wide_int number) {
  if (number < 0) return 0;
  return number > wide_int{UINT64_MAX} ? UINT64_MAX : static_cast<uint64_t>(number);
}

constexpr void add_saturating(uint64_t& sum, uint64_t amount) {
  sum = sum + amount < sum ? UINT64_MAX : sum + amount;
}

// 0 where the whole is 0.
constexpr double percent(uint64_t part, uint64_t whole) {
  return whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
}

}  // namespace flatring::host
