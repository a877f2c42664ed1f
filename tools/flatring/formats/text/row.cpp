// SPDX-License-Identifier: MIT
#include "formats/text/row.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "formats/text/scan.hpp"

namespace flatring::host {
namespace {

constexpr size_t octal_digits = 6;  // a halfword of plain od
constexpr size_t longest_symbol = 2048;
constexpr size_t widest_text_column = 256;

struct token {
  size_t start = 0;
  size_t end = 0;
  std::string_view digits;  // without 0x or a colon; empty unless all are hex
  bool has_0x = false;
  bool has_colon = false;

  bool is_group() const { return !digits.empty() && digits.size() % 2 == 0 && !has_colon; }
};

// The word at or after `position`. A prefix may end without a space: "[12]", "00>", "#CD:".
token token_at(std::string_view line, size_t position) {
  token found;
  found.start = found.end = std::min(line.find_first_not_of(' ', position), line.size());
  while (found.end < line.size() && line[found.end] != ' ') {
    const char letter = line[found.end++];
    if (letter == ']' || letter == '>' || letter == ')') break;
    if (letter == ':' && line[found.start] == '#') break;
  }
  std::string_view text = line.substr(found.start, found.end - found.start);
  found.has_0x = text.starts_with("0x") || text.starts_with("0X");
  found.has_colon = text.ends_with(':');
  text = text.substr(found.has_0x ? 2 : 0);
  text.remove_suffix(found.has_colon ? 1 : 0);
  if (all_hex(text)) found.digits = text;
  return found;
}

// Groups of one width, and the address before them.
struct candidate {
  row_layout layout = row_layout::no_address;
  token lead;  // the address, or else the first group
  token first;
  token last;
  size_t groups = 0;

  size_t score() const {
    return groups * first.digits.size() + (layout == row_layout::no_address ? 0 : 8);
  }
};

// Sets the layout and the first group, if `lead` is an address.
void read_address(std::string_view line, candidate& run) {
  const token& lead = run.lead;
  if (lead.digits.size() > 16 || (!lead.has_0x && lead.digits.size() < 4) ||
      (lead.digits.size() < 8 && !lead.has_0x && std::ranges::none_of(lead.digits, is_decimal))) {
    return;
  }
  token first = token_at(line, lead.end);
  const std::string_view rest = line.substr(first.start, longest_symbol);
  row_layout layout = lead.has_0x ? row_layout::debugger : row_layout::colon;
  if (rest.starts_with("= ") || rest.starts_with(": ")) {
    layout = row_layout::debugger;
    first = token_at(line, first.end);
  } else if (lead.has_0x && rest.starts_with('<') && contains(rest, ">: ")) {
    first = token_at(line, first.start + rest.find(">: ") + 2);
  } else if (!lead.has_colon) {
    if (lead.digits.size() < 6 || lead.digits.size() == first.digits.size()) return;
    if (!lead.has_0x) layout = row_layout::space;
  }
  if (!first.is_group() || first.digits.size() > 16) return;
  run.layout = layout;
  run.first = first;
}

bool same_kind(const token& first, const token& other) {
  return other.is_group() && other.digits.size() == first.digits.size() &&
         other.has_0x == first.has_0x;
}

// The longest run of the line. Each token is looked at a bounded number of times.
std::optional<candidate> find_run(std::string_view line) {
  std::optional<candidate> best;
  for (token lead = token_at(line, 0); lead.start < line.size();) {
    candidate run{row_layout::no_address, lead, lead, lead, 0};
    if (!lead.digits.empty()) read_address(line, run);
    token next = run.first;
    for (; same_kind(run.first, next); next = token_at(line, next.end)) {
      run.last = next;
      ++run.groups;
    }
    const bool stands_alone = next.start == line.size() || line[next.start] == '|';
    if (run.groups > 0 && (run.layout != row_layout::no_address || stands_alone) &&
        (!best || run.score() >= best->score())) {
      best = run;
    }
    // What seemed the last group may be the address, after a prefix that is a number.
    lead = run.last.start > lead.start ? run.last : next;
    if (lead.start == run.lead.start) lead = token_at(line, lead.end);
  }
  return best;
}

// True where `text` is the bytes as characters. Spaces do not count: they get changed.
bool shows(std::string_view text, byte_view bytes, size_t reversed_group) {
  size_t position = 0;
  for (size_t index = 0; index < bytes.size(); ++index) {
    const size_t group = index - index % reversed_group;
    const size_t group_end = std::min(group + reversed_group, bytes.size());
    const uint8_t byte = bytes[group_end - 1 - (index - group)];
    if (byte == ' ') continue;
    position = text.find_first_not_of(' ', position);
    if (position == not_found) return false;
    if (text[position++] != (byte > ' ' && byte <= '~' ? static_cast<char>(byte) : '.')) {
      return false;
    }
  }
  return position == text.size();
}

// The column can look like more groups, and it alone tells `xxd -g4` from `xxd -e`.
bool ends_in_text_column(std::string_view rest, row& found) {
  if (found.bytes.size() > widest_text_column || rest.size() > 4 * widest_text_column) return false;
  if (!rest.starts_with("  ") && found.bytes.size() < 8) return false;
  const bool as_numbers = shows(rest, found.bytes, 1);
  const bool in_memory_order =
      found.order == group_order::unknown && shows(rest, found.bytes, found.group_bytes);
  if (found.order == group_order::unknown && as_numbers != in_memory_order) {
    found.order = as_numbers ? group_order::number : group_order::memory;
  }
  return as_numbers || in_memory_order;
}

void append_number(byte_buffer& bytes, std::string_view digits) {
  for (size_t end = digits.size(); end >= 2; end -= 2) append_hex(bytes, digits.substr(end - 2, 2));
}

}  // namespace

void reverse_groups(std::span<uint8_t> bytes, size_t group_bytes) {
  for (size_t start = 0; start < bytes.size(); start += group_bytes) {
    std::ranges::reverse(bytes.subspan(start, std::min(group_bytes, bytes.size() - start)));
  }
}

bool parse_row(std::string_view line, row& found) {
  const std::optional<candidate> run = find_run(line);
  if (!run) return false;
  const bool addressed = run->layout != row_layout::no_address;
  const bool octal = run->layout == row_layout::space && run->first.digits.size() == octal_digits;
  const bool may_be_xxd = (run->layout == row_layout::colon || !addressed) && !run->first.has_0x;
  found.layout = run->layout;
  found.prefix = line.substr(0, run->lead.start);
  found.address = addressed ? number_of(run->lead.digits) : 0;
  found.group_bytes = octal ? 2 : run->first.digits.size() / 2;
  found.groups = 0;
  found.order = may_be_xxd && found.group_bytes > 1 ? group_order::unknown : group_order::number;
  found.has_text = false;
  found.bytes.clear();
  for (token group = run->first; !found.has_text; group = token_at(line, group.end)) {
    const bool short_last = found.groups == run->groups;
    if (short_last && !(run->layout == row_layout::colon && may_be_xxd && group.is_group() &&
                        group.digits.size() < run->first.digits.size())) {
      break;
    }
    if (octal) {
      append_little_endian(found.bytes, number_of(group.digits, 8), 2);
    } else {
      append_number(found.bytes, group.digits);
    }
    ++found.groups;
    found.has_text = ends_in_text_column(line.substr(group.end), found);
    if (short_last) break;
  }
  found.has_text = found.has_text || contains(line.substr(run->last.end), "|");
  return true;
}

bool record_parser::parse(std::string_view line, row& found) {
  size_t start = line.size();
  while (start > 0 && is_hex(line[start - 1])) --start;
  if (start == 0 || line.size() - start < 9) return false;
  const bool intel = line[start - 1] == ':';
  const char type = line[start];
  if (!intel && (line[start - 1] != 'S' || type < '1' || type > '3')) return false;
  const std::string_view digits = line.substr(intel ? start : start + 1);
  const size_t address_bytes = intel ? 2 : static_cast<size_t>(type - '0') + 1;
  const size_t header_bytes = intel ? 4 : 1 + address_bytes;

  byte_buffer& bytes = found.bytes;
  bytes.clear();
  append_hex(bytes, digits);
  if (digits.size() != 2 * (bytes[0] + (intel ? 5U : 1U)) || bytes.size() <= header_bytes ||
      std::accumulate(bytes.begin(), bytes.end(), 0U) % 256 != (intel ? 0U : 255U)) {
    return false;
  }
  if (intel && bytes[3] != 0) {
    if (bytes[3] == 1) base_ = 0;  // the end of a file
    if (bytes[0] == 2 && (bytes[3] == 2 || bytes[3] == 4)) {
      base_ = number_of(digits.substr(8, 4)) << (bytes[3] == 2 ? 4 : 16);
    }
    return false;
  }
  bytes.pop_back();
  if (bytes.size() == header_bytes) return false;
  bytes.erase(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(header_bytes));
  found.layout = row_layout::record;
  found.address = (intel ? base_ : 0) + number_of(digits.substr(2, 2 * address_bytes));
  found.group_bytes = 1;
  found.groups = bytes.size();
  found.order = group_order::number;
  found.has_text = false;
  return true;
}

}  // namespace flatring::host
