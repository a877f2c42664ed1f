// SPDX-License-Identifier: MIT
#include "formats/rocpd/query.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <optional>
#include <set>

#include "support/error.hpp"

namespace flatring::host {
namespace {

constexpr std::string_view only_reads = "a query can only read; write one SELECT statement";

struct shared_column {
  std::string name;
  std::string type;  // empty where the shards disagree
};

// One table or view, over the shards that have it.
struct relation {
  std::string name;
  std::vector<size_t> shards;
  std::vector<shared_column> columns;  // those that all of them have, in the first one's order
  std::set<std::string> dropped;
  std::set<std::string> read;  // folded
  std::string shard_column = "shard";
};

void append(std::string& list, std::string_view item) {
  if (!list.empty()) list += ", ";
  list += item;
}

void keep_common(relation& merged, const std::vector<shared_column>& next) {
  std::map<std::string, const shared_column*> unmatched;
  for (const shared_column& column : next) unmatched.emplace(sql::folded(column.name), &column);
  std::vector<shared_column> common;
  for (shared_column& column : merged.columns) {
    if (const auto match = unmatched.extract(sql::folded(column.name))) {
      if (match.mapped()->type != column.type) column.type.clear();
      common.push_back(std::move(column));
    } else {
      merged.dropped.insert(column.name);
    }
  }
  for (const auto& [key, column] : unmatched) merged.dropped.insert(column->name);
  merged.columns = std::move(common);
}

std::vector<shared_column> columns_of(sql::database& input, const std::string& name) {
  const sql::statement probe(input, "SELECT * FROM " + sql::quoted_name(name));
  std::vector<shared_column> columns;
  for (std::string& label : probe.column_names()) {
    const char* type = sqlite3_column_decltype(probe.handle(), static_cast<int>(columns.size()));
    columns.push_back({std::move(label), type != nullptr ? type : ""});
  }
  return columns;
}

class union_builder {
 public:
  union_builder(sql::database& scratch, const std::vector<shard>& shards, const std::string& query,
                observer& watcher)
      : scratch_(scratch),
        shards_(shards),
        query_(query),
        watcher_(watcher),
        words_(sql::folded(query)) {}

  sql::statement prepare() {
    each_shard("Opening shards", [&](size_t index) {
      with_shard(index, false, [&](sql::database& input) { survey(index, input); });
    });
    scratch_.execute("BEGIN");
    create_tables();
    sql::statement compiled = compile();
    each_shard("Reading shards", [&](size_t index) { load(index); });
    scratch_.execute("COMMIT");
    return compiled;
  }

 private:
  // SQLite would tell what a query reads, but it leaves out the columns of USING and NATURAL joins.
  // To take a word for a name that it is not only costs time.
  bool mentions(std::string_view name) const {
    const std::string word = sql::folded(name);
    const auto in_word = [&](size_t at) {
      return at < words_.size() &&
             (std::isalnum(static_cast<unsigned char>(words_[at])) != 0 || words_[at] == '_');
    };
    for (size_t at = words_.find(word); at != std::string::npos; at = words_.find(word, at + 1)) {
      if (!in_word(at - 1) && !in_word(at + word.size())) return true;
    }
    return false;
  }

  void each_shard(const char* label, const std::function<void(size_t)>& work) const {
    progress_meter meter(watcher_, label, shards_.size());
    for (size_t index = 0; index < shards_.size(); ++index) {
      meter.update(index);
      work(index);
    }
  }

  void with_shard(size_t index, bool rows, const std::function<void(sql::database&)>& work) const {
    try {
      sql::database input = shards_[index].open(rows);
      work(input);
    } catch (const error& problem) {
      throw error("{}: {}", shards_[index].source, problem.what());
    }
  }

  void survey(size_t index, sql::database& input) {
    const bool lists_schema =
        mentions("sqlite_master") || mentions("sqlite_schema") || mentions("table_list");
    for (const std::string& name : input.relations()) {
      if (!lists_schema && !mentions(name)) continue;
      relation& merged = relations_[sql::folded(name)];
      if (merged.shards.empty()) {
        merged.name = name;
        merged.columns = columns_of(input, name);
      } else {
        keep_common(merged, columns_of(input, name));
      }
      merged.shards.push_back(index);
    }
  }

  void create_tables() {
    for (auto& [key, merged] : relations_) {
      if (merged.columns.empty()) {
        watcher_.warn(
            fmt::format("{} is left out: the shards have no column in common.", merged.name));
        continue;
      }
      std::string list;
      for (const std::string& name : merged.dropped) append(list, name);
      if (!list.empty()) {
        watcher_.warn(
            fmt::format("{} lacks the columns that only some shards have: {}.", merged.name, list));
      }
      const auto folded_name = [](const shared_column& column) { return sql::folded(column.name); };
      while (std::ranges::count(merged.columns, merged.shard_column, folded_name) > 0) {
        merged.shard_column += '_';
      }
      list.clear();
      for (const auto& [name, type] : merged.columns) {
        append(list, sql::quoted_name(name) + (type.empty() ? "" : " " + sql::quoted_name(type)));
      }
      scratch_.execute(fmt::format("CREATE TABLE {} ({}, {} INTEGER)",
                                   sql::quoted_name(merged.name), list, merged.shard_column));
    }
    if (relations_.contains("shards")) return;
    scratch_.execute(
        "CREATE TABLE shards (shard INTEGER PRIMARY KEY, source TEXT, time_unit TEXT)");
    sql::insert_rows(scratch_, "shards", "shard source time_unit", shards_.size(),
                     [&](size_t index, sql::row& row) {
                       row.set(index, shards_[index].source, shards_[index].time_unit);
                     });
  }

  static int note_reads(void* self, int action, const char* table, const char* column, const char*,
                        const char*) noexcept {
    if (action == SQLITE_READ) {
      auto& relations = static_cast<union_builder*>(self)->relations_;
      const auto found = relations.find(sql::folded(table));
      if (found != relations.end()) found->second.read.insert(sql::folded(column));
    }
    return SQLITE_OK;
  }

  sql::statement compile() {
    // This also stops VACUUM INTO. A misspelt "name" would otherwise pass as a string.
    sqlite3_limit(scratch_.handle(), SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_db_config(scratch_.handle(), SQLITE_DBCONFIG_DQS_DML, 0, nullptr);
    sqlite3_set_authorizer(scratch_.handle(), note_reads, this);
    std::optional<sql::statement> compiled;
    bool more = false;
    try {
      compiled.emplace(scratch_, query_);
      more = sql::statement(scratch_, compiled->rest()).exists();
    } catch (const error& problem) {
      sqlite3_set_authorizer(scratch_.handle(), nullptr, nullptr);
      throw error(
          "the query: {}; `SELECT name FROM sqlite_schema` lists the tables, and "
          "`PRAGMA table_info(kernels)` the columns of one",
          problem.what());
    }
    sqlite3_set_authorizer(scratch_.handle(), nullptr, nullptr);
    if (more || !compiled->exists() || sqlite3_stmt_readonly(compiled->handle()) == 0 ||
        sqlite3_column_count(compiled->handle()) == 0) {
      throw error("{}", only_reads);
    }
    return std::move(*compiled);
  }

  void load(size_t index) {
    std::vector<const relation*> wanted;
    for (const auto& [key, merged] : relations_) {
      if (!merged.columns.empty() && std::ranges::binary_search(merged.shards, index) &&
          (!merged.read.empty() || mentions(merged.name))) {
        wanted.push_back(&merged);
      }
    }
    if (wanted.empty()) return;
    with_shard(index, true, [&](sql::database& input) {
      for (const relation* merged : wanted) copy_rows(*merged, index, input);
    });
  }

  // The columns that the query does not read stay NULL.
  void copy_rows(const relation& merged, size_t index, sql::database& input) {
    std::string names;
    std::string places;
    int count = 0;
    for (const shared_column& column : merged.columns) {
      if (merged.read.contains(sql::folded(column.name)) || mentions(column.name) ||
          mentions("natural")) {
        names += sql::quoted_name(column.name) + ", ";
        places += "?, ";
        ++count;
      }
    }
    const std::string table = sql::quoted_name(merged.name);
    sql::statement rows(input, fmt::format("SELECT {}0 FROM {}", names, table));
    sql::statement insert(scratch_, fmt::format("INSERT INTO {} ({}{}) VALUES ({}{})", table, names,
                                                merged.shard_column, places, index));
    while (rows.step()) {
      for (int column = 0; column < count; ++column) {
        sqlite3_bind_value(insert.handle(), column + 1,
                           sqlite3_column_value(rows.handle(), column));
      }
      insert.step();
      sqlite3_reset(insert.handle());
    }
  }

  sql::database& scratch_;
  const std::vector<shard>& shards_;
  const std::string& query_;
  observer& watcher_;
  std::string words_;
  std::map<std::string, relation> relations_;  // by folded name
};

}  // namespace

sql::statement prepare_over_shards(sql::database& scratch, const std::vector<shard>& shards,
                                   const std::string& query, observer& watcher) {
  return union_builder(scratch, shards, query, watcher).prepare();
}

}  // namespace flatring::host
