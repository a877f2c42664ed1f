// SPDX-License-Identifier: MIT
//
// What ExecuTorch 1.5's Inspector can open.
#pragma once

#include "../format/digest.hpp"
#include "../format/vocabulary.hpp"

namespace flatring::detail {

constexpr bool inspector_opens(dtype type) noexcept {
  return is_one_of<dtype::uint8, dtype::int8, dtype::int16, dtype::int32, dtype::int64,
                   dtype::float16, dtype::float32, dtype::float64, dtype::boolean, dtype::bits16,
                   dtype::uint16>(type);
}

// The plain dtype that has the same bits.
constexpr dtype without_quantization(dtype type) noexcept {
  if (type == dtype::qint8) return dtype::int8;
  if (type == dtype::qint32) return dtype::int32;
  return is_one_of<dtype::quint8, dtype::quint4x2, dtype::quint2x4>(type) ? dtype::uint8 : type;
}

// The bytes of the UTF-8 character at `text`, or 0 if it is malformed. A zero byte ends the text.
constexpr size_t character_bytes(const uint8_t* text) noexcept {
  if (text[0] < 0x80) return 1;
  const uint32_t pair = uint32_t{text[0]} << 8 | text[1];
  const bool overlong = pair < 0xC200 || pair - 0xE000 < 0xA0 || pair - 0xF000 < 0x90;
  const bool surrogate = pair - 0xEDA0 < 0x60;
  if (overlong || surrogate || pair >= 0xF490) return 0;
  size_t size = 1;
  for (uint32_t lead = text[0]; (lead & 0x40) != 0; lead <<= 1) {
    if ((text[size++] & 0xC0) != 0x80) return 0;
  }
  return size;
}

}  // namespace flatring::detail
