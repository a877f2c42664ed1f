// SPDX-License-Identifier: MIT
#include "support/units.hpp"

#include <fmt/core.h>

#include <algorithm>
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

std::string significant(double number, int least_decimals, int digits) {
  constexpr int most_decimals = 12;
  if (number != 0 && std::abs(number) < 1e-3) {
    std::string text = fmt::format("{:.{}e}", number, digits - 1);
    if (const size_t zero = text.find("e-0"); zero != text.npos) text.erase(zero + 2, 1);
    return text;
  }
  const int needed = number == 0 || !std::isfinite(number)
                         ? 0
                         : digits - 1 - static_cast<int>(std::floor(std::log10(std::abs(number))));
  std::string text =
      fmt::format("{:.{}f}", number, std::max(std::min(needed, most_decimals), least_decimals));
  for (int extra = std::min(needed, most_decimals) - least_decimals;
       extra > 0 && text.back() == '0'; --extra)
    text.pop_back();
  if (text.back() == '.') text.pop_back();
  return text;
}

std::string time_scale::number(double time, int digits) const {
  return significant(time / divisor_, decimals_, digits);
}

std::string time_scale::number(uint64_t time) const {
  return decimals_ == 0 ? std::to_string(time) : number(static_cast<double>(time));
}

}  // namespace flatring::host
