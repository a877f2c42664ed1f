// SPDX-License-Identifier: MIT
//
// A report for the terminal: titled sections of tables and sentences.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/text_table.hpp"
#include "support/units.hpp"

namespace flatring::host {

class text_page {
 public:
  static constexpr const char* rows_help = "Rows in each table: 30 by default, 0 for all";

  text_page(std::optional<uint64_t> max_rows, bool colour)
      : max_rows_(max_rows == 0U ? SIZE_MAX : max_rows.value_or(30)), colour_(colour) {}

  void title(std::string_view text) {
    if (!text_.empty()) text_ += '\n';
    text_ += colour_ ? fmt::format("\x1b[1m{}\x1b[0m\n", text) : fmt::format("{}\n", text);
  }

  void sentence(std::string_view text, std::string_view lead = "  ") {
    text_ += wrapped(lead, text);
  }

  void add(const text_table& rows) { text_ += rows.text(2); }

  // A title and a table with cells_of(item) for each item; nothing where there are no items.
  template <class Item, class Cells>
  void section(std::string_view heading, const std::vector<Item>& items,
               std::vector<column> columns, Cells cells_of) {
    if (items.empty()) return;
    title(heading);
    text_table rows(std::move(columns));
    const size_t shown = std::min(items.size(), max_rows_);
    for (size_t index = 0; index < shown; ++index) {
      std::vector<std::string> row = cells_of(items[index]);
      for (std::string& cell : row)
        cell = shortened(cell, &cell == row.data() ? max_first_cell : max_cell);
      rows.add_row(std::move(row));
    }
    add(rows);
    count_rest(items.size() - shown);
  }

  // The same with a sentence for each item.
  template <class Item, class Describe>
  void list(std::string_view heading, const std::vector<Item>& items, Describe describe) {
    if (items.empty()) return;
    title(heading);
    const size_t shown = std::min(items.size(), max_rows_);
    for (size_t index = 0; index < shown; ++index) sentence(describe(items[index]), "  - ");
    count_rest(items.size() - shown);
  }

  const std::string& text() const { return text_; }

 private:
  static constexpr size_t max_first_cell = terminal_columns - 2;
  static constexpr size_t max_cell = 40;

  void count_rest(size_t rest) {
    if (rest != 0) sentence(fmt::format("and {} more; --top 0 shows all", grouped(rest)));
  }

  size_t max_rows_;
  bool colour_;
  std::string text_;
};

using cells = std::vector<std::string>;

inline column left(std::string heading) { return {std::move(heading), align::left}; }

inline std::string percent_text(double percentage) { return fmt::format("{:.1f}%", percentage); }

// "conv2d #3", or with a chain above 0 "conv2d #1:3".
inline std::string site_text(const std::string& name, int32_t chain, int32_t instruction) {
  // ExecuTorch gives chain -1 and instruction 0 to what lies outside any instruction.
  if (instruction < 0 || (chain < 0 && instruction == 0)) return name;
  return chain > 0 ? fmt::format("{} #{}:{}", name, chain, instruction)
                   : fmt::format("{} #{}", name, instruction);
}

}  // namespace flatring::host
