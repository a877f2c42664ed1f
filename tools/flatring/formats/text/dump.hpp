// SPDX-License-Identifier: MIT
//
// The bytes that a log spells out as text. What they mean is for the readers to say.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "support/bytes.hpp"

namespace flatring::host {

struct dump {
  std::string_view form;            // such as "base64"
  uint64_t line = 0;                // where it starts, counted from 1
  std::optional<uint64_t> address;  // of the first byte, where the text says
  byte_buffer bytes;
  std::vector<byte_range> holes;       // in order; the text lacks these bytes, and they read as 0
  std::optional<byte_buffer> tensors;  // the debug buffer that an Arm runner printed with it
  bool may_shift = false;              // a lost line leaves no hole: it moves all that follows
  byte_buffer other_reading = {};      // where groups of digits may as well be in memory order
};

// A few characters (`*`, `<repeats>`, a jump in address) can stand for any number of bytes.
inline constexpr uint64_t max_implied_bytes = uint64_t{256} << 20;

// Every dump in the text, by first line. Text that fits two forms is decoded as both. Time and
// memory are linear in the text and `implied_limit`; throws where the text implies more.
std::vector<dump> decode_text(byte_view text, uint64_t implied_limit = max_implied_bytes);

}  // namespace flatring::host
