// SPDX-License-Identifier: MIT
//
// Loads and summarises captures of any length. A stream that would take much memory is read in
// batches, and any other capture whole. The results are the same, within the limits that
// docs/reference/captures.md gives.
#pragma once

#include <string>
#include <vector>

#include "formats/load.hpp"
#include "reports/check/periods.hpp"
#include "reports/part/part.hpp"
#include "reports/summary/summary.hpp"

namespace flatring::host {

struct loaded_part {
  std::vector<trace> traces;
  part_outcome outcome;
};

// As load_captures() and keep_part(). Without a part, it holds the whole capture.
loaded_part load_part(const std::vector<std::string>& paths, const load_options& options,
                      const part_options& part, observer& watcher = nobody);

// As load_captures(), for a caller that needs only the traces' health. A long stream keeps no
// events.
std::vector<trace> load_health(const std::vector<std::string>& paths, const load_options& options,
                               observer& watcher = nobody);

// Traces that were read in batches have their health, but no events or runs.
struct summarized_part : loaded_part {
  summary figures;
};

// As load_part() and summarize(). It also passes the events to `periods`, if that is given.
summarized_part summarize_part(const std::vector<std::string>& paths, const load_options& options,
                               const part_options& part, observer& watcher = nobody,
                               period_meter* periods = nullptr);

}  // namespace flatring::host
