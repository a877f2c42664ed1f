// SPDX-License-Identifier: MIT
//
// The report as text, for a caller that shows it without a file.
#pragma once

#include <string>

#include "support/observer.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

std::string html_report(const timeline& axis, observer& watcher);

}  // namespace flatring::host
