// SPDX-License-Identifier: MIT
//
// row_inserts FROM TO writes one of our databases again the way profiler-hub does: in memory, with
// a transaction and prepared inserts for each event, and then a backup to the file.
// It prints the CPU seconds of that alone: the rows are in memory before the clock starts.
#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <ctime>
#include <deque>
#include <exception>
#include <string>
#include <vector>

#include "support/sqlite.hpp"

namespace {

using namespace flatring::host;

// The columns that keep their defaults or stay NULL in every row are never bound.
struct table {
  std::string name;
  std::vector<std::string> columns;
  std::vector<sql::cell> cells;
  std::deque<std::string> texts;
  std::vector<uint32_t> event_ids;  // of each row, where the table belongs to events

  size_t rows() const { return columns.empty() ? 0 : cells.size() / columns.size(); }
};

std::vector<std::string> filled_columns(sql::database& source, const std::string& name) {
  std::vector<std::string> columns;
  sql::statement about(source, fmt::format("PRAGMA table_info({})", name));
  while (about.step()) {
    const std::string column = sql::quoted_name(about.text(1));
    const std::string_view usual = about.is_null(4) ? "NULL" : about.text(4);
    const std::string differs =
        fmt::format("SELECT 1 FROM {} WHERE {} IS NOT {} LIMIT 1", name, column, usual);
    if (about.text(1) != "id" && sql::statement(source, differs).step()) columns.push_back(column);
  }
  return columns;
}

std::string listed(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) list += (list.empty() ? "" : ",") + item;
  return list;
}

void read_table(sql::database& source, table& content) {
  content.columns = filled_columns(source, content.name);
  if (content.columns.empty()) return;
  const bool has_event = std::ranges::count(content.columns, "`event_id`") > 0;
  const char* event = content.name.starts_with("rocpd_event_") ? "id"
                      : has_event                              ? "event_id"
                                                               : "0";
  sql::statement rows(source, fmt::format("SELECT {}, {} FROM {} ORDER BY id",
                                          listed(content.columns), event, content.name));
  const auto width = static_cast<int>(content.columns.size());
  while (rows.step()) {
    for (int column = 0; column < width; ++column) {
      switch (sqlite3_column_type(rows.handle(), column)) {
        case SQLITE_INTEGER: content.cells.emplace_back(rows.integer(column)); break;
        case SQLITE_FLOAT: content.cells.emplace_back(rows.real(column)); break;
        case SQLITE_NULL: content.cells.emplace_back(); break;
        default: content.cells.emplace_back(content.texts.emplace_back(rows.text(column)));
      }
    }
    if (rows.id(width) != 0) content.event_ids.push_back(rows.id(width));
  }
}

void run(sql::statement& prepared) {
  prepared.step();
  sqlite3_reset(prepared.handle());
}

class inserter {
 public:
  inserter(sql::database& target, const table& content)
      : content_(content),
        insert_(
            target,
            fmt::format("INSERT INTO {} ({}) VALUES ({})", content.name, listed(content.columns),
                        listed(std::vector<std::string>(content.columns.size(), "?")))) {}

  // Event 0 stands for the rows that belong to none.
  void insert_rows_of(uint32_t event) {
    while (next_ < content_.rows() &&
           (content_.event_ids.empty() ? 0 : content_.event_ids[next_]) == event) {
      const size_t width = content_.columns.size();
      for (size_t column = 0; column < width; ++column) {
        bind(static_cast<int>(column) + 1, content_.cells[next_ * width + column]);
      }
      run(insert_);
      ++next_;
    }
  }

 private:
  void bind(int place, const sql::cell& value) {
    sqlite3_stmt* handle = insert_.handle();
    switch (value.type) {
      case sql::cell::kind::integer: sqlite3_bind_int64(handle, place, value.integer); break;
      case sql::cell::kind::real: sqlite3_bind_double(handle, place, value.real); break;
      case sql::cell::kind::null: sqlite3_bind_null(handle, place); break;
      case sql::cell::kind::text:
        sqlite3_bind_text(handle, place, value.text.data(), static_cast<int>(value.text.size()),
                          SQLITE_STATIC);
    }
  }

  const table& content_;
  sql::statement insert_;
  size_t next_ = 0;
};

void write_by_rows(const std::string& schema, const std::deque<table>& tables, uint32_t events,
                   const char* path) {
  sql::database memory = sql::database::create(":memory:");
  memory.execute("PRAGMA journal_mode = MEMORY;" + schema);  // as a connection in memory begins
  std::deque<inserter> inserters;
  for (const table& content : tables) {
    if (content.rows() > 0) inserters.emplace_back(memory, content);
  }
  sql::statement begin(memory, "BEGIN");
  sql::statement commit(memory, "COMMIT");
  for (uint32_t event = 0; event <= events; ++event) {
    run(begin);
    for (inserter& target : inserters) target.insert_rows_of(event);
    run(commit);
  }
  const sql::database file = sql::database::create(path);
  sqlite3_backup* backup = sqlite3_backup_init(file.handle(), "main", memory.handle(), "main");
  if (backup == nullptr) file.fail();
  sqlite3_backup_step(backup, -1);
  if (sqlite3_backup_finish(backup) != SQLITE_OK) file.fail();
}

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) {
    std::fputs("usage: row_inserts FROM TO\n", stderr);
    return 2;
  }
  sql::database source = sql::database::open_input(std::filesystem::path(arguments[1]));
  std::string schema;
  std::deque<table> tables;
  uint32_t events = 0;
  sql::statement objects(
      source, "SELECT sql, type, name FROM sqlite_master WHERE name NOT GLOB 'sqlite_*'");
  while (objects.step()) {
    schema += fmt::format("{};", objects.text(0));
    if (objects.text(1) != "table") continue;
    table& content = tables.emplace_back();
    content.name = objects.text(2);
    read_table(source, content);
    if (!content.event_ids.empty()) events = std::max(events, content.event_ids.back());
  }
  const std::clock_t start = std::clock();
  write_by_rows(schema, tables, events, arguments[2]);
  fmt::print("{}\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  return 0;
} catch (const std::exception& problem) {
  std::fputs(problem.what(), stderr);
  return 1;
}
