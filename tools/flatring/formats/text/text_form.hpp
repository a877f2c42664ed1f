// SPDX-License-Identifier: MIT
//
// The lines that flatring::text_sink prints. What their bytes mean is for the readers to say.
#pragma once

#include <array>
#include <cstdint>
#include <flatring/format/frames.hpp>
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

struct text_dump {
  dump content;
  std::vector<std::string> warnings;  // sentences that name the missing and the restored lines
  bool wrapped = false;               // some line of the log holds only a part of one of these
};

// Every dump in the log, by first line; none where it has no valid line. Time and memory are
// linear in the log and `implied_limit`; throws where missing lines stand for more.
std::vector<text_dump> decode_text_form(byte_view log, uint64_t implied_limit = max_implied_bytes);

}  // namespace flatring::host
