// SPDX-License-Identifier: MIT
#include "formats/text/lines.hpp"

#include <algorithm>
#include <array>

namespace flatring::host {
namespace {

constexpr char escape = '\x1b';
constexpr uint32_t byte_order_mark = 0xFEFF;

struct encoding {
  size_t unit_bytes = 1;
  bool big_endian = false;

  uint32_t unit(byte_view bytes, size_t index) const {
    uint32_t code = 0;
    for (size_t byte = 0; byte < unit_bytes; ++byte) {
      code = code << 8 | bytes[index * unit_bytes + (big_endian ? byte : unit_bytes - 1 - byte)];
    }
    return code;
  }
};

// Wide text starts with a byte order mark, or mostly with units that are ASCII.
encoding detect_encoding(byte_view bytes) {
  for (const encoding wide : {encoding{4, false}, {4, true}, {2, false}, {2, true}}) {
    const size_t units = std::min<size_t>(bytes.size() / wide.unit_bytes, 256);
    size_t ascii = 0;
    for (size_t index = 0; index < units; ++index) {
      const uint32_t code = wide.unit(bytes, index);
      if (index == 0 && code == byte_order_mark) return wide;
      if (code >= '\t' && code <= '~') ++ascii;
    }
    if (ascii * 4 > units * 3) return wide;
  }
  return {};
}

// The stand-in for a character outside ASCII; 0 for one that is invisible.
char fold(uint32_t code) {
  if (code == byte_order_mark || (code >= 0x200B && code <= 0x200F)) return 0;
  if (code == 0xA0 || code == 0x202F || (code >= 0x2000 && code <= 0x200A)) return ' ';
  return code == 0x201C || code == 0x201D ? '"' : '?';
}

// Takes an escape sequence off the front: ESC [ parameters letter, or ESC ( letter.
void skip_escape(std::string_view& text) {
  size_t length = 1;
  if (text.size() > 1 && (text[1] == '[' || text[1] == '(')) {
    length = 2;
    while (length < text.size() && text[length] >= ' ' && text[length] < '@') ++length;
    ++length;
  }
  text.remove_prefix(std::min(length, text.size()));
}

// What each byte becomes by itself; 0 is nothing. A no-break space is C2 A0, or A0 in Latin-1.
constexpr std::array<char, 256> stand_ins = [] {
  std::array<char, 256> table{};
  for (size_t byte = ' '; byte < table.size(); ++byte) {
    table[byte] = byte <= '~' ? static_cast<char>(byte) : '?';
  }
  table['\t'] = table[0xA0] = ' ';
  table[0xC2] = 0;
  return table;
}();

void clean(std::string_view line, std::string& cleaned) {
  cleaned.resize(line.size());
  size_t length = 0;
  while (!line.empty()) {
    const byte_view bytes = as_bytes(line);
    char letter = stand_ins[bytes[0]];
    if (line[0] == escape) {
      skip_escape(line);
    } else if (line.size() >= 3 && (line.starts_with("\xE2\x80") || line.starts_with("\xEF\xBB"))) {
      letter = fold((bytes[0] & 0x0FU) << 12 | (bytes[1] & 0x3FU) << 6 | (bytes[2] & 0x3FU));
      line.remove_prefix(3);
    } else {
      line.remove_prefix(1);
    }
    cleaned[length] = letter;
    length += letter != 0 ? 1 : 0;
  }
  cleaned.resize(length);
}

}  // namespace

line_reader::line_reader(byte_view bytes) : text_(as_text(bytes)) {
  const encoding found = detect_encoding(bytes);
  if (found.unit_bytes == 1) return;
  unit_bytes_ = found.unit_bytes;
  narrowed_.resize(bytes.size() / unit_bytes_);
  for (size_t index = 0; index < narrowed_.size(); ++index) {
    const uint32_t code = found.unit(bytes, index);
    narrowed_[index] = code < 0x80 ? static_cast<char>(code) : fold(code);
  }
  text_ = narrowed_;
}

std::optional<std::string_view> line_reader::next() {
  while (position_ < text_.size()) {
    start_ = position_;
    bool plain = true;
    size_t end = start_;
    for (; end < text_.size() && text_[end] != '\n' && text_[end] != '\r'; ++end) {
      plain &= static_cast<uint8_t>(text_[end] - ' ') <= '~' - ' ';
    }
    // CR, LF, CR LF and CR CR LF each end one line.
    position_ = end;
    if (text_.substr(position_, 3) == "\r\r\n") ++position_;
    position_ += text_.substr(position_, 2) == "\r\n" ? 2 : 1;
    ++number_;

    std::string_view line = text_.substr(start_, end - start_);
    if (!plain) {
      clean(line, cleaned_);
      line = cleaned_;
    }
    const size_t first = line.find_first_not_of(' ');
    if (first != std::string_view::npos) {
      return line.substr(first, line.find_last_not_of(' ') + 1 - first);
    }
  }
  return std::nullopt;
}

}  // namespace flatring::host
