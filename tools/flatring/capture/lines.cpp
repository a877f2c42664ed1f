// SPDX-License-Identifier: MIT
#include "capture/lines.hpp"

#include <algorithm>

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

// Takes one character outside ASCII off the front: UTF-8, or else one byte of Latin-1.
uint32_t take_character(std::string_view& text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  const size_t length = lead >= 0xE0 ? 3 : 2;
  uint32_t code = lead & (lead >= 0xE0 ? 0x0FU : 0x1FU);
  size_t taken = 1;
  for (; lead >= 0xC2 && taken < std::min(length, text.size()); ++taken) {
    const auto byte = static_cast<uint8_t>(text[taken]);
    if ((byte & 0xC0) != 0x80) break;
    code = code << 6 | (byte & 0x3FU);
  }
  text.remove_prefix(taken == length ? length : 1);
  return taken == length ? code : lead;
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

bool is_plain(char letter) { return letter >= ' ' && letter <= '~'; }

void clean(std::string_view line, std::string& cleaned) {
  cleaned.clear();
  while (!line.empty()) {
    const char letter = line[0];
    if (letter == escape) {
      skip_escape(line);
    } else if (static_cast<uint8_t>(letter) >= 0x80) {
      if (const char folded = fold(take_character(line))) cleaned += folded;
    } else {
      if (is_plain(letter)) cleaned += letter;
      if (letter == '\t') cleaned += ' ';
      line.remove_prefix(1);
    }
  }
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
    for (; end < text_.size(); ++end) {
      if (is_plain(text_[end])) continue;
      if (text_[end] == '\n' || text_[end] == '\r') break;
      plain = false;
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
