// SPDX-License-Identifier: MIT
#include "formats/text/lines.hpp"

#include <algorithm>
#include <array>

namespace flatring::host {
namespace {

constexpr char escape = '\x1b';

// Documents and web pages put in their own spaces and quotes, from the block at U+2000. Returns the
// stand-in for the one at this place in it, or 0 for one of no width.
char punctuation_for(unsigned place) {
  if (place <= 0x0A || place == 0x2F) return ' ';
  if (place <= 0x0F || place == 0x3F) return 0;
  return place == 0x1C || place == 0x1D ? '"' : '?';
}

// Takes a character off the front, and returns its stand-in in printable ASCII, or 0 for none.
// An unknown one leaves a question mark, since it may be all that parts a prefix from the data.
char take_character(std::string_view& text) {
  if (text.size() >= 3 && (text.starts_with("\xE2\x80") || text.starts_with("\xEF\xBB\xBF"))) {
    const auto last = static_cast<uint8_t>(text[2]);
    text.remove_prefix(3);
    return punctuation_for(last & 0x3FU);  // a byte order mark ends in BF
  }
  const auto byte = static_cast<uint8_t>(text[0]);
  text.remove_prefix(1);
  if (byte == '\t' || byte == 0xA0) return ' ';  // a no-break space is A0, after C2 in UTF-8
  if (byte < ' ' || byte == 0xC2 || byte >= 0xFE) return 0;  // FE and FF are a byte order mark
  return byte <= '~' ? static_cast<char>(byte) : '?';
}

// In UTF-16 and UTF-32 the spaces and quotes at U+2000 have no zero byte to pass over: U+202F would
// read as "/ ". The line's own zeros show which byte of each pair is the high one. `offset` is that
// of the line in the file, whose pairs begin at even offsets.
void narrow_punctuation(std::string& line, size_t offset) {
  std::array<size_t, 2> zeros = {0, 0};
  for (size_t at = 0; at != line.size(); ++at) zeros[(offset + at) % 2] += line[at] == 0 ? 1U : 0U;
  const size_t high = zeros[1] > zeros[0] ? 1 : 0;
  // The zeros of line noise fall on both alike.
  if (zeros[high] - zeros[1 - high] < std::max<size_t>(3, line.size() / 32)) return;
  for (size_t at = offset % 2; at + 1 < line.size(); at += 2) {
    const auto low = static_cast<uint8_t>(line[at + 1 - high]);
    if (line[at + high] != 0x20 || low >= 0x40) continue;
    line[at] = punctuation_for(low);
    line[at + 1] = 0;
  }
}

void clean(std::string& line) {
  std::erase(line, '\0');
  size_t length = 0;
  for (std::string_view rest = line; !rest.empty();) {
    if (rest[0] == escape) {
      skip_escape(rest);
    } else if (const char letter = take_character(rest)) {
      line[length++] = letter;
    }
  }
  line.resize(length);
}

}  // namespace

void skip_escape(std::string_view& text) {
  size_t length = 1;
  if (text.size() > 1 && (text[1] == '[' || text[1] == '(')) {
    length = 2;
    while (length < text.size() && text[length] >= ' ' && text[length] < '@') ++length;
    ++length;
  }
  text.remove_prefix(std::min(length, text.size()));
}

// Moves past `letter`, if only zero bytes come before it.
bool line_reader::take(char letter) {
  const size_t next = text_.find_first_not_of('\0', position_);
  if (next == std::string_view::npos || text_[next] != letter) return false;
  position_ = next + 1;
  return true;
}

std::optional<std::string_view> line_reader::next() {
  while (position_ < text_.size()) {
    const size_t start = position_;
    bool plain = true;
    size_t end = start;
    for (; end < text_.size() && text_[end] != '\n' && text_[end] != '\r'; ++end) {
      plain &= static_cast<uint8_t>(text_[end] - ' ') <= '~' - ' ';
    }
    // CR, LF, CR LF and CR CR LF each end one line.
    position_ = end;
    if (take('\r')) take('\r');
    if (!take('\n')) position_ = end + 1;
    ++number_;

    std::string_view line = text_.substr(start, end - start);
    if (!plain) {
      cleaned_ = line;
      narrow_punctuation(cleaned_, start);
      clean(cleaned_);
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
