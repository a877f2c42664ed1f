// SPDX-License-Identifier: MIT
//
// Counts, sizes and times as text for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace flatring::host {

enum class time_unit : uint8_t { ticks, ns };

// "ticks" or "ns".
inline const char* unit_name(time_unit unit) { return unit == time_unit::ns ? "ns" : "ticks"; }

// "1,234,567"
std::string grouped(uint64_t number);

// "1 run", "2,000 runs"
std::string counted(uint64_t number, std::string_view noun);

// "512 B", "1.5 KiB"
std::string format_bytes(double bytes);

// With at least that many decimals, and more where a small number needs them to keep its digits.
// Below a thousandth it is written as "6.19e-6", so that a column stays narrow.
std::string significant(double number, int least_decimals, int digits = 3);

// Prints all times of one report in one unit. Ticks stay ticks.
class time_scale {
 public:
  // Picks the unit and the decimals that give `typical` about five digits.
  time_scale(time_unit unit, double typical);

  // "ticks", "ns", "us", "ms" or "s".
  std::string_view name() const { return name_; }

  // "7.850". A short time gets more decimals, so that it keeps that many digits.
  std::string number(double time, int digits = 3) const;
  std::string number(uint64_t time) const;

  // "7.850 ms"
  std::string operator()(auto time) const { return number(time) + " " + std::string(name_); }

 private:
  std::string_view name_;
  double divisor_ = 1;
  int decimals_ = 0;
};

}  // namespace flatring::host
