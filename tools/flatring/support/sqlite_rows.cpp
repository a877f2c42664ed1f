// SPDX-License-Identifier: MIT
#include "support/sqlite.hpp"

#include <fmt/core.h>
#include <sqlite3.h>

#include <exception>
#include <new>

#include "support/text.hpp"

namespace flatring::host::sql {
namespace {

// The virtual table's only cursor. No exception may pass through SQLite.
struct feed : sqlite3_vtab_cursor {
  std::string declaration;
  std::vector<cell> cells;
  const row_source* fill = nullptr;
  size_t count = 0;
  size_t index = 0;
  std::exception_ptr failure;

  static feed& of(sqlite3_vtab_cursor* cursor) { return *static_cast<feed*>(cursor); }

  int move_to(size_t position) noexcept {
    index = position;
    try {
      row target(cells);
      if (index < count) (*fill)(index, target);
      return SQLITE_OK;
    } catch (...) {
      failure = std::current_exception();
      return SQLITE_ABORT;
    }
  }
};

// SQLite frees this when it sees fit, which may be after the feed has gone.
struct feed_table : sqlite3_vtab {
  feed* source;
};

int give_column(sqlite3_vtab_cursor* cursor, sqlite3_context* result, int column) {
  const cell& value = feed::of(cursor).cells[static_cast<size_t>(column)];
  if (value.type == cell::kind::integer) {
    sqlite3_result_int64(result, value.integer);
  } else if (value.type == cell::kind::text) {
    sqlite3_result_text(result, value.text.empty() ? "" : value.text.data(),
                        static_cast<int>(value.text.size()), SQLITE_STATIC);
  } else if (value.type == cell::kind::real) {
    sqlite3_result_double(result, value.real);
  }
  return SQLITE_OK;
}

// Without xCreate, the table exists under the module's name and never enters the schema.
sqlite3_module make_module() noexcept {
  sqlite3_module module{};
  module.xConnect = [](sqlite3* connection, void* source, int, const char* const*,
                       sqlite3_vtab** table, char**) {
    auto* rows = static_cast<feed*>(source);
    const int outcome = sqlite3_declare_vtab(connection, rows->declaration.c_str());
    if (outcome != SQLITE_OK) return outcome;
    *table = new (std::nothrow) feed_table{{}, rows};
    return *table != nullptr ? SQLITE_OK : SQLITE_NOMEM;
  };
  module.xBestIndex = [](sqlite3_vtab*, sqlite3_index_info*) { return SQLITE_OK; };
  module.xDisconnect = [](sqlite3_vtab* table) {
    delete static_cast<feed_table*>(table);
    return SQLITE_OK;
  };
  module.xOpen = [](sqlite3_vtab* table, sqlite3_vtab_cursor** cursor) {
    *cursor = static_cast<feed_table*>(table)->source;
    return SQLITE_OK;
  };
  module.xClose = [](sqlite3_vtab_cursor*) { return SQLITE_OK; };
  module.xFilter = [](sqlite3_vtab_cursor* cursor, int, const char*, int, sqlite3_value**) {
    return feed::of(cursor).move_to(0);
  };
  module.xNext = [](sqlite3_vtab_cursor* cursor) {
    return feed::of(cursor).move_to(feed::of(cursor).index + 1);
  };
  module.xEof = [](sqlite3_vtab_cursor* cursor) {
    return feed::of(cursor).index >= feed::of(cursor).count ? 1 : 0;
  };
  module.xColumn = give_column;
  return module;
}

}  // namespace

void insert_rows(database& target, std::string_view table, std::string_view columns, size_t count,
                 const row_source& fill) {
  if (count == 0) return;
  feed source{};
  static const sqlite3_module module = make_module();
  if (sqlite3_create_module(target.handle(), "feed", &module, &source) != SQLITE_OK) target.fail();
  std::string names;
  std::string values;
  std::string fed;
  for (const std::string_view column : split_words(columns)) {
    const size_t equals = column.find('=');
    const std::string name = fmt::format(",{}", quoted_name(column.substr(0, equals)));
    names += name;
    if (equals == std::string_view::npos) {
      values += name;
      fed += name;
      source.cells.emplace_back();
    } else {
      values += fmt::format(",{}", column.substr(equals + 1));
    }
  }
  source.declaration = fmt::format("CREATE TABLE feed({})", fed.substr(1));
  source.fill = &fill;
  source.count = count;
  try {
    target.execute(fmt::format("INSERT OR FAIL INTO {}({}) SELECT {} FROM feed", quoted_name(table),
                               names.substr(1), values.substr(1)));
  } catch (...) {
    if (source.failure) std::rethrow_exception(source.failure);
    throw;
  }
}

}  // namespace flatring::host::sql
