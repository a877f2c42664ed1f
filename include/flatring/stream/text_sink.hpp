// SPDX-License-Identifier: MIT
//
// A sink that turns any bytes into short, checked lines of text, for a console that printf and a
// logger share. See docs/streaming.md.
//
// Context: one caller at a time. Cost: 116 bytes, and 112 of stack for a line.
#pragma once

#include "../detail/stream/crc.hpp"
#include "../format/frames.hpp"

namespace flatring {

class text_sink {
 public:
  // Gets each line zero-terminated, with no line end, and of 104 characters at most.
  using printer = void (*)(const char* line);

  // Sinks that print to one console at the same time need different ids.
  constexpr explicit text_sink(printer print, uint16_t id = 0) noexcept : print_(print), id_(id) {}

  // Takes all the bytes, and prints the lines that they fill.
  void operator()(const void* data, size_t size) noexcept {
    if constexpr (!detail::enabled) return;
    for (size_t index = 0; index != size; ++index) {
      const uint8_t byte = static_cast<const uint8_t*>(data)[index];
      parity_[held_] ^= byte;
      data_[held_++] = byte;
      if (held_ == detail::line_data_bytes) flush();
    }
  }

  // Prints the bytes that wait for a full line.
  void flush() noexcept {
    if (!detail::enabled || held_ == 0) return;
    print_line(detail::line_kind::data, data_, held_);
    offset_ += held_;
    held_ = 0;
    if ((line_ + 1) % detail::lines_per_group == 0) print_parity(detail::line_kind::parity);
  }

  // Ends the dump. More bytes begin another.
  void close() noexcept {
    if constexpr (!detail::enabled) return;
    flush();
    if (line_ != 0) print_parity(detail::line_kind::end);
    line_ = offset_ = 0;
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
      *at++ = detail::base64_digits[pair >> (10 - bit % 8) & 63];
    }
    return at;
  }

  void print_line(detail::line_kind kind, const uint8_t* bytes, uint32_t size) noexcept {
    alignas(4) char line[112];
    char* at = line;
    for (const char* letter = detail::line_marker; *letter != 0; ++letter) *at++ = *letter;
    *at++ = ':';
    *at++ = static_cast<char>(kind);
    at = put_number(put_number(put_number(at, id_, 1), line_++, 1), offset_, 1);
    at = put_base64(at, bytes, size);
    *put_number(at, detail::crc32<false>(line, static_cast<size_t>(at - line)), 8) = 0;
    print_(line);
  }

  void print_parity(detail::line_kind kind) noexcept {
    print_line(kind, parity_, detail::line_data_bytes);
    detail::zero_words(parity_, sizeof parity_);
  }

  printer print_;
  uint32_t line_ = 0;
  uint32_t offset_ = 0;
  uint32_t held_ = 0;
  alignas(4) uint8_t parity_[detail::line_data_bytes] = {};
  uint8_t data_[detail::line_data_bytes] = {};
  uint16_t id_;
};

}  // namespace flatring
