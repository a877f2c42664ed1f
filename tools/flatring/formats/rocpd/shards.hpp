// SPDX-License-Identifier: MIT
//
// Runs one SQL query over any number of databases, as if each table and view were the union of
// its namesakes, with a column `shard`.
//
// SQLite attaches ten databases at most, so the shards are opened one at a time, and what the query
// names is copied to a scratch database. The query never sees the inputs themselves.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "support/observer.hpp"
#include "support/sqlite.hpp"

namespace flatring::host {

struct shard {
  std::string source;
  std::string time_unit;
  // Without `rows`, only the schema will be read.
  std::function<sql::database(bool rows)> open;
};

// Prepares `query` in `scratch`, an empty database, and loads what it reads. Throws where the query
// is anything but one statement that only reads. Warns of the columns that it drops.
sql::statement prepare_over_shards(sql::database& scratch, const std::vector<shard>& shards,
                                   const std::string& query, observer& watcher);

}  // namespace flatring::host
