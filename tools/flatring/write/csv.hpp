// SPDX-License-Identifier: MIT
//
// Writes one row for each event. No text from a trace can become a spreadsheet's formula.
#pragma once

#include "system/files.hpp"
#include "trace/timeline.hpp"

namespace flatring::host {

void write_csv(const timeline& axis, output_file& file);

}  // namespace flatring::host
