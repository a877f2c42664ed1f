// SPDX-License-Identifier: MIT
//
// Tables and paragraphs for a terminal. Any text may go in: control codes come out as escapes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace flatring::host {

inline constexpr size_t terminal_columns = 100;

enum class align : uint8_t { left, right };

struct column {
  std::string heading;
  align side = align::right;
};

class text_table {
 public:
  explicit text_table(std::vector<column> columns);

  // Missing cells are blank.
  void add_row(std::vector<std::string> cells);

  // The headings and the rows, each line ended. No cell is ever cut: where the table would be too
  // wide, a long first cell takes a line of its own.
  std::string text(size_t indent = 0) const;

 private:
  std::vector<align> sides_;
  std::vector<std::vector<std::string>> rows_;
};

// At most that many characters, with "..." in place of the middle. Names often differ at the end.
std::string shortened(std::string_view text, size_t most);

// Breaks a sentence at spaces, and shortens a word that no line can hold.
// The first line starts with `lead`, the others with as many blanks.
std::string wrapped(std::string_view lead, std::string_view sentence);

// Ten characters at 100 percent.
std::string share_bar(double percentage);

}  // namespace flatring::host
