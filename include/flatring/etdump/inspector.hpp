// SPDX-License-Identifier: MIT
//
// What ExecuTorch 1.5's Inspector can open.
#pragma once

#include "../format/digest.hpp"
#include "../format/vocabulary.hpp"
#include "../ring/memory.hpp"

namespace flatring::detail::etdump {

// True where it opens without_quantization(type).
constexpr bool inspector_opens_bits_of(dtype type) noexcept {
  return is_one_of<dtype::uint8, dtype::int8, dtype::int16, dtype::int32, dtype::int64,
                   dtype::float16, dtype::float32, dtype::float64, dtype::boolean, dtype::bits16,
                   dtype::uint16, dtype::qint8, dtype::quint8, dtype::qint32, dtype::quint4x2,
                   dtype::quint2x4>(type);
}

// The plain dtype that has the same bits.
constexpr dtype without_quantization(dtype type) noexcept {
  constexpr uint32_t plain = 0xF301;  // a hexadecimal digit for each of qint8 and the five after it
  const uint32_t index = static_cast<uint32_t>(type) - static_cast<uint32_t>(dtype::qint8);
  return index < 6 ? static_cast<dtype>(plain >> (4 * index) & 15) : type;
}

// The length of a zero-terminated text; with `only_utf8`, up to its first malformed character.
FLATRING_DETAIL_OUTLINE size_t text_length(const char* text, bool only_utf8) noexcept {
  for (const auto* next = at_offset<uint8_t>(text);;) {
    const auto length = static_cast<size_t>(at_offset<char>(next) - text);
    uint32_t lead = *next++;
    if (lead == 0) return length;
    if (lead < 0x80 || !only_utf8) continue;
    const uint32_t pair = lead << 8 | *next;
    const bool overlong = pair < 0xC200 || pair - 0xE000 < 0xA0 || pair - 0xF000 < 0x90;
    const bool surrogate = pair - 0xEDA0 < 0x60;
    if (overlong || surrogate || pair >= 0xF490) return length;
    for (; (lead & 0x40) != 0; lead <<= 1) {
      if (*next++ >> 6 != 2) return length;
    }
  }
}

}  // namespace flatring::detail::etdump
