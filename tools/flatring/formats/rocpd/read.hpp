// SPDX-License-Identifier: MIT
//
// Reads rocpd databases, ours and other tools'. The file is never changed.
#pragma once

#include <vector>

#include "model/trace.hpp"
#include "support/observer.hpp"

namespace flatring::host {

namespace sql {
class database;
}

bool is_sqlite(byte_view bytes);

// Our databases give the traces that were exported, with a 1 GHz clock unless they hold ticks.
// Any other gives one trace. Throws `error` where the input is damaged or no rocpd database.
std::vector<trace> read_rocpd(byte_view bytes, observer& watcher = nobody);

namespace rocpd {

// Empty unless we wrote all of it. Without `events`, it reads only clocks, health and runs.
std::vector<trace> read_own(sql::database& input, observer& watcher, bool events = true);

// From `kernels`, `regions` and the other views, or from tables of those names.
trace read_foreign(sql::database& input);

}  // namespace rocpd
}  // namespace flatring::host
