// SPDX-License-Identifier: MIT
//
// Times and sizes as users write them in options.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "support/units.hpp"

namespace flatring::host {

struct given_time {
  uint64_t count = 0;
  time_unit unit = time_unit::ns;
};

// As in "60ms", "1.5s" or "9000ticks". None without a unit, or where it does not fit 64 bits.
std::optional<given_time> parse_time(std::string_view text);

// As in "512", "512B", "24KiB" or "1.5MiB". A kB is 1,000 bytes; "KB" could mean either.
std::optional<uint64_t> parse_bytes(std::string_view text);

inline constexpr const char* time_examples = "60ms, 250us, 1.5s or 9000ticks";

}  // namespace flatring::host
