// SPDX-License-Identifier: MIT
//
// SQLite connections and statements that close themselves and throw `error` on failure.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include <concepts>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include "support/bytes.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace flatring::host::sql {

class database {
 public:
  // For output that nobody sees until it is whole: it has no journal. An empty path gives a
  // scratch database, which stays in memory while it is small.
  static database create(const std::filesystem::path& path = {});

  // Untrusted input. It is read-only, gains no files beside it, and may cost only as much time
  // and as many rows as its size explains: its views can loop for ever.
  static database open_input(const std::filesystem::path& path);
  static database open_input(byte_view bytes);  // which must outlive it

  database(database&&) noexcept;
  ~database();

  void execute(const std::string& statements);

  // The tables and views, without SQLite's own.
  std::vector<std::string> relations();
  std::vector<std::string> columns(std::string_view relation);

  sqlite3* handle() const { return handle_.get(); }

  // Throws the connection's last error.
  [[noreturn]] void fail() const;

 private:
  friend class statement;
  struct budget;

  database(const std::string& name, int flags);
  void distrust(uint64_t size);

  std::unique_ptr<budget> budget_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
  std::string advice_;  // ends each error message
};

class statement {
 public:
  // Compiles the first statement of `text`.
  statement(database& connection, const std::string& text);

  // False where the text held only space and comments.
  bool exists() const { return handle_ != nullptr; }
  // The text after this statement.
  const std::string& rest() const { return rest_; }

  // True while there is a row to read.
  bool step();

  // NULL reads as 0 or as empty text. Text lasts until the next step.
  bool is_null(int column) const;
  int64_t integer(int column) const;
  uint64_t bits(int column) const { return static_cast<uint64_t>(integer(column)); }
  uint32_t id(int column) const { return static_cast<uint32_t>(integer(column)); }
  double real(int column) const;
  std::string_view text(int column) const;
  std::vector<std::string> column_names() const;

  sqlite3_stmt* handle() const { return handle_.get(); }

 private:
  database& connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
  std::string rest_;
  uint64_t rows_left_ = UINT64_MAX;
};

// A name as SQL text, whatever it holds.
std::string quoted_name(std::string_view name);

// Names in SQL are equal whatever their case.
std::string folded(std::string_view name);

// Inserting many rows with one statement, which selects them from a virtual table, spares SQLite
// the set-up and the search for the table's end that each separate INSERT costs.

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
