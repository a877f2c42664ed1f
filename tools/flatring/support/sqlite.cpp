// SPDX-License-Identifier: MIT
#include "support/sqlite.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <climits>
#include <ctime>

#include "support/error.hpp"

namespace flatring::host::sql {
namespace {

constexpr std::string_view damage_advice = "; the database is damaged, copy or export it again";

// The tool has one thread, and SQLite's statistics cost a lock on each allocation.
void configure_library() {
  [[maybe_unused]] static const int once = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

std::string uri_of(const std::filesystem::path& path) {
  std::string uri = "file:";
  for (const char character : path.string()) {
    uri += fmt::format("%{:02X}", static_cast<uint8_t>(character));
  }
  return uri;
}

bool has_journal(const std::filesystem::path& path) {
  std::error_code absent;
  const std::string real_path = std::filesystem::canonical(path, absent).string();
  return std::filesystem::exists(real_path + "-wal", absent) ||
         std::filesystem::exists(real_path + "-journal", absent);
}

}  // namespace

struct database::budget {
  uint64_t rows = 0;  // of one statement
  double seconds = 0;
  std::clock_t start = std::clock();

  static int spent(void* self) {
    const auto& limit = *static_cast<const budget*>(self);
    return static_cast<double>(std::clock() - limit.start) / CLOCKS_PER_SEC > limit.seconds ? 1 : 0;
  }
};

database::database(const std::string& name, int flags) : handle_(nullptr, sqlite3_close_v2) {
  configure_library();
  sqlite3* opened = nullptr;
  const int outcome = sqlite3_open_v2(name.c_str(), &opened, flags | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  if (outcome != SQLITE_OK) throw error("{}; check the path", sqlite3_errstr(outcome));
}

database::database(database&&) noexcept = default;
database::~database() = default;

database database::create(const std::filesystem::path& path) {
  database output(path.empty() ? "" : uri_of(path),
                  SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI);
  sqlite3_db_config(output.handle(), SQLITE_DBCONFIG_DEFENSIVE, 0, nullptr);  // on, in some builds
  output.execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA foreign_keys = OFF");
  if (path.empty()) output.execute("PRAGMA cache_size = -262144");  // in KiB
  return output;
}

database database::open_input(const std::filesystem::path& path) {
  // Even a read-only connection makes two files beside a database in WAL mode, unless it is told
  // that nobody is writing.
  database input(uri_of(path) + (has_journal(path) ? "" : "?immutable=1"),
                 SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
  uint64_t size = 0;
  for (const char* suffix : {"", "-wal"}) {
    std::error_code absent;
    const uint64_t part = std::filesystem::file_size(path.string() + suffix, absent);
    if (!absent) size += part;
  }
  input.distrust(size);
  return input;
}

database database::open_input(byte_view bytes) {
  database input(":memory:", SQLITE_OPEN_READWRITE);
  const auto size = static_cast<sqlite3_int64>(bytes.size());
  if (sqlite3_deserialize(input.handle(), "main", const_cast<uint8_t*>(bytes.data()), size, size,
                          SQLITE_DESERIALIZE_READONLY) != SQLITE_OK) {
    input.fail();
  }
  input.distrust(bytes.size());
  return input;
}

void database::distrust(uint64_t size) {
  advice_ = damage_advice;
  // An honest view takes about a thirtieth of a second for each megabyte.
  budget_ = std::make_unique<budget>(budget{size, 3 + static_cast<double>(size) / 1e6});
  sqlite3_progress_handler(handle(), 5000, budget::spent, budget_.get());
  sqlite3_limit(handle(), SQLITE_LIMIT_LENGTH,
                static_cast<int>(std::clamp<uint64_t>(size, 65536, INT_MAX)));
  sqlite3_db_config(handle(), SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
  sqlite3_drop_modules(handle(), nullptr);  // no virtual tables, such as the full-text index
  execute("PRAGMA cell_size_check = ON");
}

void database::execute(const std::string& statements) {
  if (sqlite3_exec(handle(), statements.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) fail();
}

std::vector<std::string> database::relations() {
  std::vector<std::string> names;
  statement rows(*this,
                 "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') "
                 "AND name NOT GLOB 'sqlite_*'");
  while (rows.step()) names.emplace_back(rows.text(0));
  return names;
}

std::vector<std::string> database::columns(std::string_view relation) {
  return statement(*this, "SELECT * FROM " + quoted_name(relation)).column_names();
}

void database::fail() const {
  if (sqlite3_errcode(handle()) == SQLITE_INTERRUPT) {
    throw error("a view takes longer than the file's size explains{}", advice_);
  }
  throw error("{}{}", sqlite3_errmsg(handle()), advice_);
}

statement::statement(database& connection, const std::string& text)
    : connection_(connection), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* compiled = nullptr;
  const char* tail = nullptr;
  if (sqlite3_prepare_v2(connection.handle(), text.c_str(), -1, &compiled, &tail) != SQLITE_OK) {
    connection.fail();
  }
  handle_.reset(compiled);
  rest_ = tail;
  if (connection.budget_) rows_left_ = connection.budget_->rows;
}

bool statement::step() {
  const int outcome = sqlite3_step(handle());
  if (outcome == SQLITE_DONE) return false;
  if (outcome != SQLITE_ROW) connection_.fail();
  if (rows_left_-- == 0)
    throw error("a view has more rows than the file has bytes{}", damage_advice);
  return true;
}

bool statement::is_null(int column) const {
  return sqlite3_column_type(handle(), column) == SQLITE_NULL;
}

int64_t statement::integer(int column) const { return sqlite3_column_int64(handle(), column); }

double statement::real(int column) const { return sqlite3_column_double(handle(), column); }

std::string_view statement::text(int column) const {
  const unsigned char* first = sqlite3_column_text(handle(), column);
  if (first == nullptr) return "";
  return as_text({first, static_cast<size_t>(sqlite3_column_bytes(handle(), column))});
}

std::vector<std::string> statement::column_names() const {
  std::vector<std::string> names;
  for (int column = 0; column < sqlite3_column_count(handle()); ++column) {
    const char* name = sqlite3_column_name(handle(), column);
    names.emplace_back(name != nullptr ? name : "");
  }
  return names;
}

std::string quoted_name(std::string_view name) {
  std::string text = "`";  // in double quotes, an unknown name would pass as a string
  for (const char character : name) text.append(character == '`' ? 2 : 1, character);
  return text + '`';
}

std::string folded(std::string_view name) {
  std::string text(name);
  for (char& character : text) {
    if (character >= 'A' && character <= 'Z') character = static_cast<char>(character - 'A' + 'a');
  }
  return text;
}

}  // namespace flatring::host::sql
