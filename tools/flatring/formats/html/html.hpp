// SPDX-License-Identifier: MIT
//
// Writes the report: one HTML file that loads nothing, of a bounded size for any trace.
// The page itself is in page/; it draws what this writer embeds as JSON.
#pragma once

#include "platform/files.hpp"
#include "support/observer.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

void write_html(const timeline& axis, output_file& file, observer& watcher);

}  // namespace flatring::host
