// SPDX-License-Identifier: MIT
//
// Writes traces as a rocpd database: one set of tables, with a process for each trace.
// docs/reference/sql.md says which event becomes which rows.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "support/observer.hpp"
#include "support/sqlite.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

// Writes `count` of the axis's traces from `first` on into an empty database. Without `rows`,
// it makes only the tables and views.
void write_rocpd(sql::database& target, const timeline& axis, size_t first, size_t count,
                 observer& watcher, bool rows = true);

// Sentences on what the axis's times mean once they are in a database.
std::vector<std::string> rocpd_time_warnings(const timeline& axis);

// Adds the table `layers`, which is not part of rocpd, where a model has labelled the traces.
void write_layer_table(sql::database& target, std::span<const trace> traces, bool rows);

}  // namespace flatring::host
