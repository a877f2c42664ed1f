// SPDX-License-Identifier: MIT
//
// Says in plain sentences what stands out in a summary. docs/cli.md lists the thresholds.
#pragma once

#include <string>
#include <vector>

#include "reports/summary/summary.hpp"

namespace flatring::host {

std::vector<std::string> findings_of(const summary& report);

}  // namespace flatring::host
