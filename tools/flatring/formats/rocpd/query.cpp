// SPDX-License-Identifier: MIT
#include "formats/rocpd/query.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <iterator>

#include "formats/rocpd/read.hpp"
#include "formats/rocpd/write.hpp"
#include "platform/files.hpp"
#include "support/error.hpp"
#include "support/json.hpp"
#include "support/text_table.hpp"
#include "time/clock_map.hpp"

namespace flatring::host {
namespace {

struct query_input {
  std::string path;
  bool as_stored = false;  // a database that is queried as it is; its traces have no events
  size_t first_trace = 0;
  size_t trace_count = 0;
};

// The clocks and health of a database's traces. Empty for any other file.
std::vector<trace> describe_database(const std::string& path, observer& watcher) {
  if (!is_regular_file(path) || !is_sqlite(input_file(path).bytes())) return {};
  sql::database stored = sql::database::open_input(path);
  std::vector<trace> traces = rocpd::read_own(stored, watcher, false);
  if (traces.empty()) traces.emplace_back().clock.hz = ns_per_second;
  for (trace& source : traces) source.source = path;
  return traces;
}

void warn_of_losses(const trace& stored, observer& watcher) {
  const trace_health& health = stored.health;
  if (health.lost() == 0 && health.gaps.empty() && health.damaged.empty()) return;
  watcher.warn(fmt::format(
      "{}: Events were lost before it was written; `flatring summary` says why.", stored.source));
}

int type_at(const sql::statement& rows, size_t column) {
  return sqlite3_column_type(rows.handle(), static_cast<int>(column));
}

std::string text_at(const sql::statement& rows, size_t column) {
  const bool blob = type_at(rows, column) == SQLITE_BLOB;
  const std::string_view text = rows.text(static_cast<int>(column));
  return blob ? to_hex(as_bytes(text)) : std::string(text);
}

std::string as_json(sql::statement& rows) {
  const std::vector<std::string> names = rows.column_names();
  json_writer json;
  const auto write_row = [&] {
    for (size_t column = 0; column < names.size(); ++column) {
      json.key(names[column]);
      switch (type_at(rows, column)) {
        case SQLITE_NULL: json.value(nullptr); break;
        case SQLITE_INTEGER: json.value(rows.integer(static_cast<int>(column))); break;
        case SQLITE_FLOAT: json.value(rows.real(static_cast<int>(column))); break;
        default: json.value(text_at(rows, column));
      }
    }
  };
  json.array([&] {
    while (rows.step()) json.object(write_row);
  });
  return std::string(json.text()) + '\n';
}

std::string as_table(sql::statement& rows) {
  std::vector<column> columns;
  for (std::string& name : rows.column_names()) columns.push_back({std::move(name)});
  std::vector<std::vector<std::string>> lines;
  while (rows.step()) {
    std::vector<std::string>& cells = lines.emplace_back();
    for (size_t index = 0; index < columns.size(); ++index) {
      if (type_at(rows, index) == SQLITE_TEXT) columns[index].side = align::left;
      cells.push_back(text_at(rows, index));
    }
  }
  text_table result(std::move(columns));
  for (std::vector<std::string>& cells : lines) result.add_row(std::move(cells));
  return result.text();
}

class query_runner {
 public:
  query_runner(const std::vector<std::string>& paths, const load_options& options,
               observer& watcher)
      : paths_(paths), options_(options), watcher_(watcher) {}

  query_result run(const std::string& query, bool json) && {
    for (const std::string& path : paths_) add_input(path);
    const timeline axis(traces_);
    std::vector<shard> shards;
    for (const query_input& file : inputs_) shards.push_back(shard_of(file, axis));
    watcher_.warn_of_each(rocpd_time_warnings(axis));

    sql::database scratch = sql::database::create();
    sql::statement rows = prepare_over_shards(scratch, shards, query, watcher_);
    try {
      return {json ? as_json(rows) : as_table(rows), std::move(traces_)};
    } catch (const error& problem) {
      throw error("the query: {}; correct it", problem.what());
    }
  }

 private:
  // A database keeps the columns and tables that users added to it, unless its times must change.
  bool must_convert(const trace& stored) const {
    return (paths_.size() > 1 && !stored.clock.core_syncs.empty()) ||
           (options_.clock_hz && stored.clock.hz == 0) || !options_.pick.empty() ||
           !options_.pte.empty() || !options_.models.empty() || !options_.etrecords.empty();
  }

  void add_input(const std::string& path) {
    std::vector<trace> found = about_file(path, [&] { return describe_database(path, watcher_); });
    const bool as_stored = !found.empty() && std::ranges::none_of(found, [&](const trace& stored) {
      return must_convert(stored);
    });
    if (as_stored) {
      for (const trace& stored : found) warn_of_losses(stored, watcher_);
    } else {
      found = load_captures({path}, options_, watcher_);
      warn_about_health(found, watcher_);
    }
    inputs_.push_back({path, as_stored, traces_.size(), found.size()});
    std::ranges::move(found, std::back_inserter(traces_));
  }

  shard shard_of(const query_input& file, const timeline& axis) const {
    if (file.as_stored) {
      const bool in_ns = traces_[file.first_trace].clock.hz != 0;
      return {file.path, unit_name(in_ns ? time_unit::ns : time_unit::ticks),
              [&file](bool) { return sql::database::open_input(file.path); }};
    }
    return {file.path, unit_name(axis.unit()), [this, &file, &axis](bool rows) {
              sql::database converted = sql::database::create();
              write_rocpd(converted, axis, file.first_trace, file.trace_count, watcher_, rows);
              return converted;
            }};
  }

  const std::vector<std::string>& paths_;
  const load_options& options_;
  observer& watcher_;
  std::vector<query_input> inputs_;
  std::vector<trace> traces_;
};

}  // namespace

query_result run_query(const std::string& query, const std::vector<std::string>& paths, bool json,
                       const load_options& options, observer& watcher) {
  return query_runner(paths, options, watcher).run(query, json);
}

}  // namespace flatring::host
