// SPDX-License-Identifier: MIT
//
// SQL over files. Each is a shard, and a capture becomes a rocpd database for the occasion.
#pragma once

#include <string>
#include <vector>

#include "formats/load.hpp"

namespace flatring::host {

struct query_result {
  std::string text;           // a table for people, or a JSON list with an object for each row
  std::vector<trace> traces;  // those of a database that was queried as stored have no events
};

query_result run_query(const std::string& query, const std::vector<std::string>& paths, bool json,
                       const load_options& options, observer& watcher = nobody);

}  // namespace flatring::host
