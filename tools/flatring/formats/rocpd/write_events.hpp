// SPDX-License-Identifier: MIT
//
// Writes the events of one trace into the rocpd tables.
#pragma once

#include <cstdint>
#include <string>

#include "formats/rocpd/write_catalog.hpp"
#include "support/observer.hpp"
#include "support/sqlite.hpp"

namespace flatring::host::rocpd {

// A database being written. Event rows are numbered through all its traces, in recorded order.
struct output {
  sql::database& database;
  std::string guid;
  progress_meter meter;
  catalog shared{};
  uint64_t events = 0;
  uint64_t dispatches = 0;
};

void write_trace(output& target, const timeline& axis, size_t trace_index);

}  // namespace flatring::host::rocpd
