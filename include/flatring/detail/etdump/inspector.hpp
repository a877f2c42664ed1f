// SPDX-License-Identifier: MIT
//
// What ExecuTorch 1.5's Inspector can open.
#pragma once

#include "../../format/digest.hpp"
#include "../../format/vocabulary.hpp"
#include "../memory.hpp"

namespace flatring::detail::etdump {

// True where the Inspector opens a tensor of the dtype without_quantization(type).
constexpr bool inspector_opens_bits_of(dtype type) noexcept {
  return is_one_of<dtype::uint8, dtype::int8, dtype::int16, dtype::int32, dtype::int64,
                   dtype::float16, dtype::float32, dtype::float64, dtype::boolean, dtype::bits16,
                   dtype::uint16, dtype::qint8, dtype::quint8, dtype::qint32, dtype::quint4x2,
                   dtype::quint2x4>(type);
}

// The plain dtype that has the same bits.
constexpr dtype without_quantization(dtype type) noexcept {
  if (type == dtype::qint8) return dtype::int8;
  if (type == dtype::qint32) return dtype::int32;
  return is_one_of<dtype::quint8, dtype::quint4x2, dtype::quint2x4>(type) ? dtype::uint8 : type;
}

// False where the first two bytes of a character, which is not ASCII, show that it is not UTF-8.
// The caller checks that the second byte is a continuation byte.
constexpr bool may_begin_utf8(uint32_t first, uint32_t second) noexcept {
  const uint32_t pair = first << 8 | second;
  const bool has_no_lead_or_is_overlong =
      pair < 0xC200 || (pair >= 0xE000 && pair < 0xE0A0) || (pair >= 0xF000 && pair < 0xF090);
  const bool is_surrogate = pair >= 0xEDA0 && pair < 0xEE00;
  const bool is_past_unicode = pair >= 0xF490;
  return !has_no_lead_or_is_overlong && !is_surrogate && !is_past_unicode;
}

// The length of a zero-terminated text; with `only_utf8`, up to its first malformed character.
FLATRING_DETAIL_OUTLINE size_t text_length(const char* text, bool only_utf8) noexcept {
  for (const auto* next = at_offset<uint8_t>(text);;) {
    while (*at_offset<int8_t>(next) > 0) ++next;  // ASCII
    const auto length = static_cast<size_t>(at_offset<char>(next) - text);
    uint32_t lead = *next++;
    if (lead == 0) return length;
    if (!only_utf8) continue;
    if (!may_begin_utf8(lead, *next)) return length;
    // After its top bit, the lead has a 1 for each continuation byte, which is 10xxxxxx.
    for (; (lead & 0x40) != 0; lead <<= 1) {
      if (*next++ >> 6 != 0b10) return length;
    }
  }
}

}  // namespace flatring::detail::etdump
