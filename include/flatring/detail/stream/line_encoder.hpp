// SPDX-License-Identifier: MIT
//
// Cuts bytes into the checked lines of the text form, with their parity.
// See docs/reference/formats.md.
#pragma once

#include "../../format/frames.hpp"
#include "crc.hpp"

namespace flatring::detail {

// Room for the longest line, a line end and a zero.
struct alignas(4) line_buffer {
  char text[108];
};

class line_encoder {
 public:
  // How much of what has been added is to leave now.
  enum class goal : uint8_t { full_lines, all_bytes, end_of_dump };

  constexpr explicit line_encoder(uint16_t id) noexcept : id_(id) {}

  // True if that fills a line. Then call next_line() until it returns 0, before adding more.
  bool add(uint8_t byte) noexcept {
    parity_[held_] ^= byte;
    data_[held_++] = byte;
    return held_ == line_data_bytes;
  }

  // Writes the next line that is due, zero-terminated. Returns its length, or 0 if none is.
  FLATRING_DETAIL_INLINE uint32_t next_line(goal wanted, line_buffer& line) noexcept {
    if ((line_ + 1) % lines_per_group == 0) return write_parity(line_kind::parity, line);
    if (held_ == line_data_bytes || (held_ != 0 && wanted != goal::full_lines)) {
      const uint32_t length = write(line_kind::data, data_, held_, line);
      offset_ += held_;
      held_ = 0;
      return length;
    }
    if (wanted != goal::end_of_dump || line_ == 0) return 0;
    const uint32_t length = write_parity(line_kind::end, line);
    line_ = offset_ = 0;
    return length;
  }

 private:
  static char* put_number(char* at, uint32_t number, uint32_t digits) noexcept {
    while (digits != 8 && number >> 4 * digits != 0) ++digits;
    *at++ = ':';
    while (digits-- != 0) *at++ = "0123456789abcdef"[number >> 4 * digits & 15];
    return at;
  }

  // Without padding.
  static char* put_base64(char* at, const uint8_t* bytes, uint32_t size) noexcept {
    *at++ = ':';
    for (uint32_t bit = 0; bit < 8 * size; bit += 6) {
      const uint32_t index = bit / 8;
      const uint32_t pair =
          uint32_t{bytes[index]} << 8 | (index + 1 < size ? bytes[index + 1] : 0U);
      *at++ = base64_digits[pair >> (10 - bit % 8) & 63];
    }
    return at;
  }

  uint32_t write(line_kind kind, const uint8_t* bytes, uint32_t size, line_buffer& line) noexcept {
    char* at = line.text;
    for (const char* letter = line_marker; *letter != 0; ++letter) *at++ = *letter;
    *at++ = ':';
    *at++ = static_cast<char>(kind);
    at = put_number(put_number(put_number(at, id_, 1), line_++, 1), offset_, 1);
    at = put_base64(at, bytes, size);
    at = put_number(at, crc32<false>(line.text, static_cast<size_t>(at - line.text)), 8);
    *at = 0;
    return static_cast<uint32_t>(at - line.text);
  }

  uint32_t write_parity(line_kind kind, line_buffer& line) noexcept {
    const uint32_t length = write(kind, parity_, line_data_bytes, line);
    zero_words(parity_, sizeof parity_);
    return length;
  }

  uint32_t line_ = 0;
  uint32_t offset_ = 0;
  uint16_t held_ = 0;
  uint16_t id_;
  alignas(4) uint8_t parity_[line_data_bytes] = {};
  uint8_t data_[line_data_bytes] = {};
};

}  // namespace flatring::detail
