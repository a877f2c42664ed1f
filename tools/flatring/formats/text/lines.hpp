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

// Reads UTF-8, UTF-16 and UTF-32, with or without a byte order mark, and any line end.
class line_reader {
 public:
  // The bytes must outlive the reader.
  explicit line_reader(byte_view bytes);
  line_reader(const line_reader&) = delete;
  line_reader& operator=(const line_reader&) = delete;

  // The next line that is not blank, valid until the next call. It is printable ASCII without
  // outer spaces: colour and control codes are gone, tabs and other spaces are ' ', typographic
  // quotes are '"', and other characters are question marks.
  std::optional<std::string_view> next();

  // Of the line last returned, counted from 1.
  uint64_t number() const { return number_; }

  // Where that line starts in the bytes.
  uint64_t offset() const { return start_ * unit_bytes_; }

 private:
  std::string narrowed_;  // the whole text, where it was UTF-16 or UTF-32
  std::string cleaned_;
  std::string_view text_;
  size_t unit_bytes_ = 1;
  size_t start_ = 0;
  size_t position_ = 0;
  uint64_t number_ = 0;
};

}  // namespace flatring::host
