// SPDX-License-Identifier: MIT
//
// The rocpd readers. SQLite parses the file itself, so the input is a list of changes to the cells
// of a sound database: four bytes that choose a table, a column, a row and a type, then a line.
// It runs from the top of the checkout.
#include <fmt/core.h>
#include <sqlite3.h>
#include <zlib.h>

#include <algorithm>
#include <string>

#include "formats/rocpd/read.hpp"
#include "harness.hpp"

namespace flatring::host {
namespace {

using name_list = std::vector<std::string>;

const byte_buffer& sound_database() {
  static const byte_buffer bytes = [] {
    byte_buffer unpacked(1 << 22);
    gzFile file = gzopen("tests/release/stored/version_1/exported.db.gz", "rb");
    const int size = gzread(file, unpacked.data(), static_cast<unsigned>(unpacked.size()));
    expect(size > 0 && gzclose(file) == Z_OK);
    unpacked.resize(static_cast<size_t>(size));
    return unpacked;
  }();
  return bytes;
}

sqlite3* open_copy(const byte_buffer& bytes) {
  sqlite3* copy = nullptr;
  expect(sqlite3_open(":memory:", &copy) == SQLITE_OK);
  auto* memory = static_cast<uint8_t*>(sqlite3_malloc64(bytes.size()));
  std::ranges::copy(bytes, memory);
  const auto size = static_cast<sqlite3_int64>(bytes.size());
  sqlite3_deserialize(copy, "main", memory, size, size,
                      SQLITE_DESERIALIZE_FREEONCLOSE | SQLITE_DESERIALIZE_RESIZEABLE);
  sqlite3_exec(copy, "PRAGMA ignore_check_constraints = ON", nullptr, nullptr, nullptr);
  return copy;
}

name_list names_from(sqlite3* database, const std::string& query) {
  name_list names;
  const auto add = [](void* list, int, char** row, char**) {
    static_cast<name_list*>(list)->emplace_back(row[0]);
    return 0;
  };
  expect(sqlite3_exec(database, query.c_str(), add, &names, nullptr) == SQLITE_OK);
  return names;
}

// A change that breaks a constraint is passed over.
void change_cell(sqlite3* database, byte_view choice, std::string_view value) {
  static const name_list tables = names_from(
      database, "SELECT name FROM sqlite_schema WHERE type = 'table' AND name LIKE 'rocpd%'");
  const std::string& table = tables[choice[0] % tables.size()];
  const name_list columns =
      names_from(database, fmt::format("SELECT name FROM pragma_table_info('{}')", table));
  const char* const types[] = {"?", "CAST(? AS INTEGER)", "CAST(? AS REAL)", "nullif(?1, ?1)"};
  const std::string update =
      fmt::format(R"(UPDATE "{}" SET "{}" = {} WHERE rowid = {})", table,
                  columns[choice[1] % columns.size()], types[choice[3] % 4], choice[2]);
  sqlite3_stmt* statement = nullptr;
  sqlite3_prepare_v2(database, update.c_str(), -1, &statement, nullptr);
  sqlite3_bind_text(statement, 1, value.data(), static_cast<int>(value.size()), SQLITE_STATIC);
  sqlite3_step(statement);
  sqlite3_finalize(statement);
}

}  // namespace

void fuzz(byte_view input) {
  sqlite3* const database = open_copy(sound_database());
  for (int changes = 0; changes != 16 && input.size() > 4; ++changes) {
    const std::string_view rest = as_text(input.subspan(4));
    const std::string_view line = rest.substr(0, rest.find('\n'));
    change_cell(database, input.first(4), line);
    input = input.subspan(std::min(input.size(), 4 + line.size() + 1));
  }
  sqlite3_int64 size = 0;
  const uint8_t* const bytes = sqlite3_serialize(database, "main", &size, SQLITE_SERIALIZE_NOCOPY);
  const byte_buffer changed(bytes, bytes + size);
  sqlite3_close(database);
  analyse(read_rocpd(changed));
}

}  // namespace flatring::host
