// SPDX-License-Identifier: MIT
#include "formats/text/line_joiner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <iterator>

namespace flatring::host {
namespace {

using detail::line_kind;
using line_map = std::map<uint32_t, logged_line>;

constexpr size_t max_named_lines = 12;
constexpr uint32_t lines_kept_back = 16 * detail::lines_per_group;

// Of the data that follows the line.
uint32_t end_offset(const text_line& line) {
  return line.offset + (line.kind == line_kind::data ? line.size : 0);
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

}  // namespace

void line_joiner::line_list::add(uint32_t first, uint32_t last, uint64_t place) {
  if (++count_ > max_named_lines) return;
  text_ += fmt::format("{}{:#x}{} (before line {}{})", count_ == 1 ? "" : ", ", first,
                       first == last ? "" : fmt::format(" to {:#x}", last), place,
                       count_ == 1 ? " of the log" : "");
}

void line_joiner::line_list::report(std::string_view what,
                                    std::vector<std::string>& warnings) const {
  if (count_ == 0) return;
  const std::string more =
      count_ > max_named_lines ? fmt::format(", and {} more", count_ - max_named_lines) : "";
  warnings.push_back(fmt::format("{}: {}{}.", what, text_, more));
}

void line_joiner::add(const logged_line& item) {
  if (waiting_) place(*waiting_, item.line.number);
  waiting_ = item;
}

void line_joiner::finish() {
  if (!waiting_) return;
  place(*waiting_, UINT32_MAX);
  waiting_.reset();
  end_dump();
}

// Lines form one dump until their numbers start again. A line that goes back is only a stray,
// repeated or late, if it is known already or the next one goes on from before it.
void line_joiner::place(const logged_line& item, uint32_t next) {
  const text_line& line = item.line;
  if (const line_map& known = open_.lines; !known.empty()) {
    const text_line& last = known.rbegin()->second.line;
    const auto same = known.find(line.number);
    const bool belongs = line.number > last.number ? last.kind != line_kind::end
                         : same == known.end()     ? next > last.number
                                                   : same->second.line == line &&
                                                     (line.number != 0 || next > last.number);
    if (!belongs) end_dump();
  }
  if (line.number >= open_.joined_until) {
    open_.lines.emplace_hint(open_.lines.end(), line.number, item);
  }
}

// `end` is the first number of a group, or past all lines.
void line_joiner::join_until(uint64_t end) {
  line_map& lines = open_.lines;
  const auto is_due = [&](auto item) { return item != lines.end() && item->first < end; };
  const auto first_due = [&] {
    return lines.lower_bound(static_cast<uint32_t>(open_.joined_until));
  };
  for (auto item = first_due(); is_due(item); ++item) {
    const line_kind kind = item->second.line.kind;
    if (kind != line_kind::parity && kind != line_kind::end) continue;
    if (const auto number = restore_line(lines, item)) {
      open_.restored.add(*number, *number, lines.at(*number).place);
    }
  }

  dump& content = open_.result.content;
  for (auto at = first_due(); is_due(at); ++at) {
    const auto& [number, item] = *at;
    if (!open_.next_offset) content.line = item.place;
    const uint32_t hole = item.line.offset - open_.next_offset.value_or(item.line.offset);
    if (hole > uint64_t{number - open_.next_number} * detail::line_data_bytes) continue;  // a stray
    if (number != open_.next_number) open_.missing.add(open_.next_number, number - 1, item.place);
    if (hole != 0) {
      limit_.imply(hole, item.place);
      content.holes.push_back({content.bytes.size(), hole});
      content.bytes.resize(content.bytes.size() + hole);
    }
    open_.next_number = number + 1;
    open_.next_offset = end_offset(item.line);
    content.bytes.insert(content.bytes.end(), item.line.data.data(),
                         item.line.data.data() + (end_offset(item.line) - item.line.offset));
  }
  open_.joined_until = end;
}

byte_buffer line_joiner::take_bytes() {
  line_map& lines = open_.lines;
  if (lines.size() > lines_kept_back) {
    const uint32_t kept = std::prev(lines.end(), lines_kept_back)->first;
    const uint32_t end = kept - kept % detail::lines_per_group;
    join_until(end);
    const auto rest = lines.lower_bound(end);
    if (rest != lines.begin()) lines.erase(lines.begin(), std::prev(rest));
  }
  open_.result.content.holes.clear();
  return std::exchange(open_.result.content.bytes, {});
}

void line_joiner::end_dump() {
  join_until(UINT64_MAX);
  text_dump& result = open_.result;
  result.content.form = "flatring's text form";
  open_.missing.report("Lines of the text form that are missing or damaged", result.warnings);
  open_.restored.report("Lines of the text form that were missing, and are restored from parity",
                        result.warnings);
  if (const logged_line& last = open_.lines.rbegin()->second; last.line.kind != line_kind::end) {
    result.warnings.push_back(fmt::format(
        "The text form has no closing line, so its lines from {:#x} on (after line {} of the log) "
        "may be missing.",
        open_.next_number, last.place));
  }
  ended_.push_back(std::move(result));
  open_ = {};
}

}  // namespace flatring::host
