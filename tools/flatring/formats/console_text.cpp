// SPDX-License-Identifier: MIT
#include "formats/console_text.hpp"

#include <algorithm>
#include <optional>
#include <string_view>

#include "formats/text/lines.hpp"
#include "support/text.hpp"

namespace flatring::host {
namespace {

constexpr size_t longest_console_line = 4096;

bool is_binary(char letter) {
  return static_cast<uint8_t>(letter) < ' ' &&
         std::string_view("\a\b\t\r\x1b").find(letter) == std::string_view::npos;
}

// None for a line that is not the firmware's text.
std::optional<std::string> shown_line(std::string_view line) {
  if (std::ranges::any_of(line, is_binary) || line.find(detail::line_marker) != line.npos) {
    return std::nullopt;
  }
  std::string shown;
  for (std::string_view rest = line; !rest.empty();) {
    if (rest[0] == '\x1b') {
      skip_escape(rest);
      continue;
    }
    if (rest[0] == '\t') shown.append(8 - shown.size() % 8, ' ');
    if (static_cast<uint8_t>(rest[0]) >= ' ') shown += rest[0];
    rest.remove_prefix(1);
  }
  return printable(shown);
}

}  // namespace

void console_text::feed(byte_view bytes) {
  held_ += as_text(bytes);
  const uint64_t start = taken_;
  const std::string_view held = held_;
  const auto take_text_until = [&](uint64_t offset) {
    if (offset > taken_) add_text(held.substr(taken_ - start, offset - taken_));
    taken_ = std::max(taken_, offset);
  };
  decoder_.feed(bytes, [&](const frame& item, const frame_context& /*context*/) {
    take_text_until(item.offset);
    taken_ = item.end();
  });
  take_text_until(decoder_.settled());
  held_.erase(0, taken_ - start);
}

void console_text::add_text(std::string_view text) {
  for (const char letter : text) {
    if (letter != '\n') line_ += letter;
    if (letter != '\n' && line_.size() < longest_console_line) continue;
    if (auto shown = shown_line(line_)) lines_.push_back(std::move(*shown));
    line_.clear();
  }
}

std::string console_text::unfinished() const { return shown_line(line_).value_or(""); }

}  // namespace flatring::host
