// SPDX-License-Identifier: MIT
//
// The lines that flatring::text_sink prints. What their bytes mean is for the readers to say.
#pragma once

#include <array>
#include <cstdint>
#include <flatring/format/frames.hpp>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/text/dump.hpp"

namespace flatring::host {

// A line whose CRC holds.
struct text_line {
  detail::line_kind kind;
  uint8_t size;
  uint16_t id;
  uint32_t number;
  uint32_t offset;
  std::array<uint8_t, detail::line_data_bytes> data;  // zero past `size`

  bool operator==(const text_line&) const = default;
};

// The next such line within `text`, whatever surrounds it. Advances `text` past it.
std::optional<text_line> take_text_line(std::string_view& text);

struct logged_line {
  text_line line;
  uint64_t place;  // in the log
};

// Finds such lines in a log, also where a terminal has wrapped them.
class line_finder {
 public:
  using consumer = std::function<void(const logged_line&)>;

  // Each part of the log must end with a whole line.
  void feed(byte_view log, const consumer& output);

  bool wrapped() const { return wrapped_; }

 private:
  std::string unfinished_;  // the last characters that belong to no line yet
  uint64_t lines_ = 0;
  bool wrapped_ = false;
};

struct text_dump {
  dump content;
  std::vector<std::string> warnings;  // sentences that name the missing and the restored lines
  bool wrapped = false;               // some line of the log holds only a part of one of these
};

// Every dump in the log, by first line; none where it has no valid line. Time and memory are
// linear in the log and `implied_limit`; throws where missing lines stand for more.
std::vector<text_dump> decode_text_form(byte_view log, uint64_t implied_limit = max_implied_bytes);

}  // namespace flatring::host
