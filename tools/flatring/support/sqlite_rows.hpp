// SPDX-License-Identifier: MIT
//
// Inserts many rows with one statement, which selects them from a virtual table. That spares
// SQLite the set-up and the search for the table's end that each separate INSERT costs.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "support/sqlite.hpp"

namespace flatring::host::sql {

// One value. Text is not copied. Unsigned numbers keep their bits, so the top half is negative.
struct cell {
  enum class kind : uint8_t { null, integer, real, text };

  cell() = default;
  cell(std::integral auto number) : type(kind::integer), integer(static_cast<int64_t>(number)) {}
  cell(double number) : type(kind::real), real(number) {}
  cell(std::string_view content) : type(kind::text), text(content) {}
  cell(const char* content) : cell(std::string_view(content)) {}
  cell(const std::string& content) : cell(std::string_view(content)) {}
  cell(const std::optional<uint64_t>& number) : cell(number ? cell(*number) : cell()) {}

  kind type = kind::null;
  int64_t integer = 0;
  double real = 0;
  std::string_view text;
};

// Takes a row's cells in the order of its columns.
class row {
 public:
  explicit row(std::span<cell> cells) : cells_(cells) {}

  void set(const auto&... values) {
    size_t column = 0;
    ((cells_[column++] = cell(values)), ...);
  }
  void assign(std::span<const cell> values) {
    for (size_t column = 0; column < values.size(); ++column) cells_[column] = values[column];
  }

 private:
  std::span<cell> cells_;
};

// Fills row `index`. Its text must last until the next call.
using row_source = std::function<void(size_t index, row& cells)>;

// `columns` is as in "nid=1 start end": a column with a value has it in every row, and `fill`
// gives the others.
void insert_rows(database& target, std::string_view table, std::string_view columns, size_t count,
                 const row_source& fill);

}  // namespace flatring::host::sql
