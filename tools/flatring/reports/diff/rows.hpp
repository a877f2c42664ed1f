// SPDX-License-Identifier: MIT
//
// Turns the samples of two captures into the rows of a diff. The rows are measured, but not yet
// held against the limit.
#pragma once

#include "reports/diff/diff.hpp"

namespace flatring::host {

// Either list may be empty, but not both.
diff_row measured_row(subject kind, operator_key key, const both<samples>& sides,
                      const change_meter& measure);

// Fills `totals`, `whole` and `operators`, and adds to `unsettled` what the samples cannot show.
// `tick` is the smallest step of a time.
void measure_times(time_samples times, double tick, diff_report& report);

}  // namespace flatring::host
