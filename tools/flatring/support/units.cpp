// SPDX-License-Identifier: MIT
#include "support/units.hpp"

#include <fmt/core.h>

#include <cmath>

namespace flatring::host {

std::string grouped(uint64_t number) {
  std::string digits = std::to_string(number);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string counted(uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string format_bytes(double bytes) {
  const char* unit = nullptr;
  for (const char* larger : {"KiB", "MiB", "GiB", "TiB"}) {
    if (bytes < 1024) break;
    bytes /= 1024;
    unit = larger;
  }
  return unit == nullptr ? fmt::format("{:.0f} B", bytes) : fmt::format("{:.1f} {}", bytes, unit);
}

time_scale::time_scale(time_unit unit, double typical) : name_(unit_name(unit)) {
  if (unit == time_unit::ticks) return;
  for (const char* larger : {"us", "ms", "s"}) {
    if (typical < 10'000) break;
    typical /= 1000;
    divisor_ *= 1000;
    name_ = larger;
    decimals_ = 1 + static_cast<int>(typical < 1000) + static_cast<int>(typical < 100);
  }
}

std::string time_scale::number(double time) const {
  const double least = std::pow(10.0, -decimals_);
  const double scaled = time / divisor_;
  if (scaled > 0 && scaled < least / 2) return fmt::format("<{:.{}f}", least, decimals_);
  return fmt::format("{:.{}f}", scaled, decimals_);
}

std::string time_scale::number(uint64_t time) const {
  return decimals_ == 0 ? std::to_string(time) : number(static_cast<double>(time));
}

}  // namespace flatring::host
