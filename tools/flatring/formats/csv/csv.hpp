// SPDX-License-Identifier: MIT
//
// Writes one row for each event. No text from a trace can become a spreadsheet's formula.
#pragma once

#include "platform/files.hpp"
#include "support/observer.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

void write_csv(const timeline& axis, output_file& file, observer& watcher);

}  // namespace flatring::host
