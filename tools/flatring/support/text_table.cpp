// SPDX-License-Identifier: MIT
#include "support/text_table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "support/text.hpp"

namespace flatring::host {
namespace {

constexpr size_t column_gap = 2;
constexpr size_t min_first_column = 16;
constexpr size_t max_word = 160;  // a path may overrun its line, so that it can be copied

}  // namespace

text_table::text_table(std::vector<column> columns) {
  std::vector<std::string> headings;
  for (column& item : columns) {
    sides_.push_back(item.side);
    headings.push_back(std::move(item.heading));
  }
  add_row(std::move(headings));
}

void text_table::add_row(std::vector<std::string> cells) {
  cells.resize(sides_.size());
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

std::string text_table::text(size_t indent) const {
  if (sides_.empty()) return {};
  std::vector<size_t> widths(sides_.size());
  size_t taken = indent;
  for (size_t index = 1; index < widths.size(); ++index) {
    for (const auto& row : rows_) {
      widths[index] = std::max(widths[index], character_count(row[index]));
    }
    taken += column_gap + widths[index];
  }
  const size_t room = terminal_columns - std::min(taken, terminal_columns - min_first_column);
  for (const auto& row : rows_) {
    widths[0] = std::max(widths[0], std::min(character_count(row[0]), room));
  }

  std::string result;
  for (const auto& row : rows_) {
    result.append(indent, ' ');
    for (size_t index = 0; index < row.size(); ++index) {
      const size_t length = character_count(row[index]);
      if (length > widths[index]) {
        result += row[index];
        if (row.size() > 1) result.append("\n").append(indent + widths[index], ' ');
      } else if (sides_[index] == align::left) {
        result.append(row[index]).append(widths[index] - length, ' ');
      } else {
        result.append(widths[index] - length, ' ').append(row[index]);
      }
      result.append(column_gap, ' ');
    }
    result.erase(result.find_last_not_of(' ') + 1);
    result += '\n';
  }
  return result;
}

std::string shortened(std::string_view text, size_t most) {
  std::string shown = printable(text);
  const size_t length = character_count(shown);
  if (length <= most) return shown;
  const auto offset_of = [&](size_t characters) {
    size_t offset = 0;
    for (; characters != 0; --characters) {
      do ++offset;
      while (offset < shown.size() && (shown[offset] & 0xC0) == 0x80);
    }
    return offset;
  };
  const size_t tail = (most - 3) / 3;
  return shown.substr(0, offset_of(most - 3 - tail)) + "..." +
         shown.substr(offset_of(length - tail));
}

std::string wrapped(std::string_view lead, std::string_view sentence) {
  const std::string text = printable(sentence);
  const size_t margin = character_count(lead);
  std::string result(lead);
  size_t used = margin;
  for (size_t start = 0; start < text.size();) {
    const size_t end = std::min(text.find(' ', start), text.size());
    const std::string word = shortened(std::string_view(text).substr(start, end - start), max_word);
    const size_t length = character_count(word);
    if (used > margin && used + 1 + length > terminal_columns) {
      result.append("\n").append(margin, ' ');
      used = margin;
    } else if (used > margin) {
      result += ' ';
      ++used;
    }
    result += word;
    used += length;
    start = end + 1;
  }
  return result + '\n';
}

std::string share_bar(double percentage) {
  constexpr std::string_view eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  const auto length = static_cast<size_t>(std::lround(std::clamp(percentage, 0.0, 100.0) * 0.8));
  std::string bar;
  for (size_t whole = 0; whole < length / 8; ++whole) bar += "█";
  return bar.append(eighths[length % 8]);
}

}  // namespace flatring::host
