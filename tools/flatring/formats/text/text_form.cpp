// SPDX-License-Identifier: MIT
#include "formats/text/text_form.hpp"

#include <algorithm>
#include <map>
#include <span>

#include "formats/text/lines.hpp"
#include "formats/text/scan.hpp"
#include "support/bytes.hpp"

namespace flatring::host {
namespace {

using detail::line_kind;

constexpr size_t crc_digits = 8;
constexpr size_t longest_line = 104;
constexpr size_t max_named_lines = 12;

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

struct logged_line {
  text_line line;
  uint64_t place;  // in the log
};

// By number.
using line_map = std::map<uint32_t, logged_line>;

// Of the data that follows the line.
uint32_t end_offset(const text_line& line) {
  return line.offset + (line.kind == line_kind::data ? line.size : 0);
}

// Lines with one id form one dump until their numbers start again. A line that goes back is only
// a stray, repeated or late, if it is known already or the next one goes on from before it.
void split_into_dumps(std::span<const logged_line> lines, std::vector<line_map>& dumps) {
  dumps.emplace_back();
  for (size_t index = 0; index != lines.size(); ++index) {
    const text_line& line = lines[index].line;
    if (const line_map& known = dumps.back(); !known.empty()) {
      const text_line& last = known.rbegin()->second.line;
      const auto same = known.find(line.number);
      const uint32_t next = index + 1 != lines.size() ? lines[index + 1].line.number : UINT32_MAX;
      const bool belongs = line.number > last.number ? last.kind != line_kind::end
                           : same == known.end()     ? next > last.number
                                                     : same->second.line == line &&
                                                       (line.number != 0 || next > last.number);
      if (!belongs) dumps.emplace_back();
    }
    dumps.back().emplace_hint(dumps.back().end(), line.number, lines[index]);
  }
}

// Puts back the one data line that the group of this parity line lacks, and returns its number.
std::optional<uint32_t> restore_line(line_map& lines, line_map::const_iterator parity) {
  const uint32_t first = parity->first - parity->first % detail::lines_per_group;
  logged_line lost = parity->second;
  uint32_t absent = 0;
  for (uint32_t number = first; number != parity->first; ++number) {
    if (const auto found = lines.find(number); found != lines.end()) {
      std::ranges::transform(lost.line.data, found->second.line.data, lost.line.data.begin(),
                             std::bit_xor<uint8_t>());
    } else {
      lost.line.number = number;
      ++absent;
    }
  }
  if (absent != 1) return std::nullopt;
  const uint32_t number = lost.line.number;
  const auto after = lines.find(number + 1);
  lost.line.kind = line_kind::data;
  lost.line.offset = 0;
  if (number != 0) {
    if (after == lines.begin()) return std::nullopt;
    const text_line& before = std::prev(after)->second.line;
    // The parity line of the group before holds no data, so it may be missing too.
    if (number - before.number > (number == first ? 2 : 1)) return std::nullopt;
    lost.line.offset = end_offset(before);
  }
  const uint32_t size = after->second.line.offset - lost.line.offset;
  if (size > lost.line.data.size()) return std::nullopt;
  lost.line.size = static_cast<uint8_t>(size);
  lost.place = after->second.place;
  lines.emplace(number, lost);
  return number;
}

// Such as "0x1f (before line 40 of the log), 0x30 to 0x32 (before line 56)".
class line_list {
 public:
  void add(uint32_t first, uint32_t last, uint64_t place) {
    if (++count_ > max_named_lines) return;
    text_ += fmt::format("{}{:#x}{} (before line {}{})", count_ == 1 ? "" : ", ", first,
                         first == last ? "" : fmt::format(" to {:#x}", last), place,
                         count_ == 1 ? " of the log" : "");
  }

  void report(std::string_view what, std::vector<std::string>& warnings) const {
    if (count_ == 0) return;
    const std::string more =
        count_ > max_named_lines ? fmt::format(", and {} more", count_ - max_named_lines) : "";
    warnings.push_back(fmt::format("{}: {}{}.", what, text_, more));
  }

 private:
  std::string text_;
  size_t count_ = 0;
};

text_dump join_lines(line_map& lines, dump_list& limit) {
  line_list restored;
  for (auto item = lines.cbegin(); item != lines.cend(); ++item) {
    const line_kind kind = item->second.line.kind;
    if (kind != line_kind::parity && kind != line_kind::end) continue;
    if (const auto number = restore_line(lines, item)) {
      restored.add(*number, *number, lines.at(*number).place);
    }
  }

  text_dump result;
  dump& content = result.content;
  content.form = "flatring's text form";
  content.line = lines.begin()->second.place;
  line_list missing;
  uint32_t next_number = 0;
  uint32_t next_offset = lines.begin()->second.line.offset;
  for (const auto& [number, item] : lines) {
    const uint32_t hole = item.line.offset - next_offset;
    if (hole > uint64_t{number - next_number} * detail::line_data_bytes) continue;  // a stray
    if (number != next_number) missing.add(next_number, number - 1, item.place);
    if (hole != 0) {
      limit.imply(hole, item.place);
      content.holes.push_back({content.bytes.size(), hole});
      content.bytes.resize(content.bytes.size() + hole);
    }
    next_number = number + 1;
    next_offset = end_offset(item.line);
    content.bytes.insert(content.bytes.end(), item.line.data.data(),
                         item.line.data.data() + (next_offset - item.line.offset));
  }
  missing.report("Lines of the text form that are missing or damaged", result.warnings);
  restored.report("Lines of the text form that were missing, and are restored from parity",
                  result.warnings);
  if (const logged_line& last = lines.rbegin()->second; last.line.kind != line_kind::end) {
    result.warnings.push_back(fmt::format(
        "The text form has no closing line, so its lines from {:#x} on (after line {} of the log) "
        "may be missing.",
        next_number, last.place));
  }
  return result;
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

std::vector<text_dump> decode_text_form(byte_view log, uint64_t implied_limit) {
  std::map<uint16_t, std::vector<logged_line>> by_id;
  line_reader reader(log);
  bool wrapped = false;
  std::string unfinished;  // the last characters that belong to no line yet
  while (const std::optional<std::string_view> text = reader.next()) {
    const auto take_lines = [&](std::string_view rest) {
      std::optional<std::string_view> after;
      while (const std::optional<text_line> line = take_text_line(rest)) {
        by_id[line->id].push_back({*line, reader.number()});
        after = rest;
      }
      return after;
    };
    // A terminal wraps long lines, and a logger may then give each part a prefix. The CRC tells
    // whether the parts belong together.
    std::optional<std::string_view> after = take_lines(*text);
    if (!after) {
      after = take_lines(unfinished += text->substr(text->find_last_of(" ])>") + 1));
      wrapped = wrapped || after;
    }
    if (after) unfinished = std::string(*after);
    unfinished.erase(0, unfinished.size() - std::min(unfinished.size(), longest_line));
  }
  std::vector<line_map> dumps;
  for (const auto& [id, lines] : by_id) split_into_dumps(lines, dumps);

  std::vector<text_dump> result;
  result.reserve(dumps.size());
  dump_list limit(implied_limit);
  for (line_map& lines : dumps) result.emplace_back(join_lines(lines, limit)).wrapped = wrapped;
  std::ranges::stable_sort(result, {}, [](const text_dump& item) { return item.content.line; });
  return result;
}

}  // namespace flatring::host
