// SPDX-License-Identifier: MIT
//
// Splits a log into lines, undoing what terminals, editors and shells did to it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "support/bytes.hpp"

namespace flatring::host {

// Takes an escape sequence off the front: ESC [ parameters letter, or ESC ( letter.
void skip_escape(std::string_view& text);

// Takes any line end. Every text form is ASCII, so passing over zero bytes and byte order marks
// reads UTF-16 and UTF-32 as well, and the encoding need not be known.
class line_reader {
 public:
  // The bytes must outlive the reader.
  explicit line_reader(byte_view bytes) : text_(as_text(bytes)) {}

  // The next line that is not blank, valid until the next call. It is printable ASCII without
  // outer spaces: colour and control codes are gone, tabs and other spaces are ' ', typographic
  // quotes are '"', and other characters are question marks.
  std::optional<std::string_view> next();

  // Of the line last returned, counted from 1.
  uint64_t number() const { return number_; }

 private:
  bool take(char letter);

  std::string cleaned_;
  std::string_view text_;
  size_t position_ = 0;
  uint64_t number_ = 0;
};

}  // namespace flatring::host
