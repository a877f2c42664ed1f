// SPDX-License-Identifier: MIT
#include "formats/text/text_form.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "formats/text/line_joiner.hpp"
#include "formats/text/lines.hpp"
#include "formats/text/scan.hpp"
#include "support/bytes.hpp"

namespace flatring::host {
namespace {

using detail::line_kind;

constexpr size_t crc_digits = 8;
constexpr size_t longest_line = 104;

// `text` starts with the marker. Returns the line's length, or 0.
size_t parse_line(std::string_view text, text_line& line) {
  text = text.substr(0, longest_line);
  std::array<std::string_view, 6> fields;
  size_t at = 0;
  for (std::string_view& field : fields) {
    const size_t colon = text.find(':', at);
    if (colon == not_found) return 0;
    field = text.substr(at, colon - at);
    at = colon + 1;
  }
  const auto& [marker, kind, id, number, offset, digits] = fields;
  const std::string_view crc = text.substr(at, crc_digits);
  base64_decoder decoder;
  const size_t size = decoder.size_of(digits);
  if (marker != detail::line_marker || kind.size() != 1 || !all_hex(id) || !all_hex(number) ||
      !all_hex(offset) || size > line.data.size() ||
      std::ranges::any_of(digits, [](char letter) { return base64_digit(letter) < 0; }) ||
      crc.size() != crc_digits || !all_hex(crc) ||
      number_of(crc) != crc32_of(as_bytes(text.substr(0, at - 1)))) {
    return 0;
  }
  line = {static_cast<line_kind>(kind[0]),          static_cast<uint8_t>(size),
          static_cast<uint16_t>(number_of(id)),     static_cast<uint32_t>(number_of(number)),
          static_cast<uint32_t>(number_of(offset)), {}};
  decoder.decode(digits, line.data.begin());
  return at + crc_digits;
}

}  // namespace

std::optional<text_line> take_text_line(std::string_view& text) {
  for (size_t at; (at = text.find(detail::line_marker)) != not_found;) {
    text_line line{};
    const size_t length = parse_line(text.substr(at), line);
    text.remove_prefix(at + std::max<size_t>(length, 1));
    if (length != 0) return line;
  }
  return std::nullopt;
}

void line_finder::feed(byte_view log, const consumer& output) {
  line_reader reader(log);
  while (const std::optional<std::string_view> text = reader.next()) {
    const auto take_lines = [&](std::string_view rest) {
      std::optional<std::string_view> after;
      while (const std::optional<text_line> line = take_text_line(rest)) {
        output({*line, lines_ + reader.number()});
        after = rest;
      }
      return after;
    };
    // A terminal wraps long lines, and a logger may then give each part a prefix. The CRC tells
    // whether the parts belong together.
    std::optional<std::string_view> after = take_lines(*text);
    if (!after) {
      after = take_lines(unfinished_ += text->substr(text->find_last_of(" ])>") + 1));
      wrapped_ = wrapped_ || after;
    }
    if (after) unfinished_ = std::string(*after);
    unfinished_.erase(0, unfinished_.size() - std::min(unfinished_.size(), longest_line));
  }
  lines_ += reader.number();
}

std::vector<text_dump> decode_text_form(byte_view log, uint64_t implied_limit) {
  dump_list limit(implied_limit);
  std::map<uint16_t, line_joiner> by_id;
  line_finder finder;
  finder.feed(log, [&](const logged_line& item) {
    by_id.try_emplace(item.line.id, limit).first->second.add(item);
  });
  std::vector<text_dump> result;
  for (auto& [id, joiner] : by_id) {
    joiner.finish();
    for (text_dump& item : joiner.take_dumps()) {
      result.emplace_back(std::move(item)).wrapped = finder.wrapped();
    }
  }
  std::ranges::stable_sort(result, {}, [](const text_dump& item) { return item.content.line; });
  return result;
}

}  // namespace flatring::host
