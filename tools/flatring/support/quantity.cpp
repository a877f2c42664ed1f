// SPDX-License-Identifier: MIT
#include "support/quantity.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

#include "support/arithmetic.hpp"

namespace flatring::host {
namespace {

using unit_factors = std::initializer_list<std::pair<std::string_view, uint64_t>>;

// A decimal number times the factor of its unit, rounded down. A double would lose nanoseconds.
std::optional<uint64_t> parse_scaled(std::string_view text, unit_factors units) {
  constexpr size_t max_digits = 26;
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789."));
  std::string_view name = text.substr(number.size());
  if (name.starts_with(' ')) name.remove_prefix(1);
  const auto* unit = std::ranges::find(units, name, &unit_factors::value_type::first);
  if (unit == units.end() || number.empty() || number == "." || number.size() > max_digits ||
      std::ranges::count(number, '.') > 1) {
    return std::nullopt;
  }
  wide_unsigned digits = 0;
  wide_unsigned divisor = 1;
  bool in_fraction = false;
  for (const char digit : number) {
    if (in_fraction) divisor *= 10;
    in_fraction |= digit == '.';
    if (digit != '.') digits = 10 * digits + static_cast<unsigned>(digit - '0');
  }
  const wide_unsigned scaled = digits * unit->second / divisor;
  return scaled > UINT64_MAX ? std::nullopt : std::optional(static_cast<uint64_t>(scaled));
}

}  // namespace

std::optional<given_time> parse_time(std::string_view text) {
  if (const auto ticks = parse_scaled(text, {{"ticks", 1}, {"tick", 1}})) {
    return given_time{*ticks, time_unit::ticks};
  }
  const auto ns = parse_scaled(
      text, {{"ns", 1}, {"us", 1000}, {"µs", 1000}, {"ms", 1'000'000}, {"s", 1'000'000'000}});
  return ns ? std::optional(given_time{*ns, time_unit::ns}) : std::nullopt;
}

std::optional<uint64_t> parse_bytes(std::string_view text) {
  return parse_scaled(text, {{"", 1},
                             {"B", 1},
                             {"KiB", 1 << 10},
                             {"MiB", 1 << 20},
                             {"GiB", 1 << 30},
                             {"kB", 1000},
                             {"MB", 1'000'000},
                             {"GB", 1'000'000'000}});
}

}  // namespace flatring::host
