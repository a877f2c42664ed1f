// SPDX-License-Identifier: MIT
//
// Compares the statistics that two devices kept themselves, where the events are only the last few.
#pragma once

#include "reports/diff/diff.hpp"

namespace flatring::host {

// Fills report.lifetime, and adds to what is unsettled. No change below `tick` counts.
void compare_lifetimes(const timeline& base, const timeline& changed, double tick,
                       diff_report& report);

}  // namespace flatring::host
