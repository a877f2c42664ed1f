// SPDX-License-Identifier: MIT
//
// SQL over files. Each is a shard, and a capture becomes a rocpd database for the occasion.
#pragma once

#include <string>
#include <vector>

#include <functional>
#include "formats/load.hpp"
#include "support/observer.hpp"
#include "support/sqlite.hpp"

namespace flatring::host {

struct query_result {
  std::string text;           // a table for people, or a JSON list with an object for each row
  std::vector<trace> traces;  // those of a database that was queried as stored have no events
};

query_result run_query(const std::string& query, const std::vector<std::string>& paths, bool json,
                       const load_options& options, observer& watcher = nobody);

// A query sees each table and view as the union of its namesakes, with a column `shard`. SQLite
// attaches ten databases at most, so the shards are opened one at a time, and what the query names
// is copied to a scratch database. The query never sees the inputs themselves.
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
