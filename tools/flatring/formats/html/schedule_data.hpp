// SPDX-License-Identifier: MIT
//
// The timeline's rows of who ran and who waited, and the slowest run's causes, in a bounded size.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "reports/explain/explanation.hpp"
#include "support/json.hpp"
#include "time/schedule.hpp"

namespace flatring::host {

// The page colours by these numbers.
enum class band_tone : uint8_t { running = 0, idle = 1, preempted = 2, blocked = 3, held_up = 4 };

struct band {
  uint64_t start = 0;
  uint64_t end = 0;
  std::string text;
  band_tone tone = band_tone::running;
  uint64_t count = 1;  // where several were merged, the text and the tone are the longest one's
};

struct band_row {
  std::string task;  // whose waits these are; empty for the row of the processor
  std::vector<band> bands;
};

// None for a trace without task switches. The rows hold about twice `limit` bands at most, and
// those in `exact` are the last to be merged.
std::vector<band_row> schedule_rows(const timeline& axis, size_t trace_index, const schedule& plan,
                                    const interval& exact, size_t limit);

// Adds to the open object what the run's time went to, beside a typical run's.
void write_run_causes(json_writer& json, const timeline& axis, const explained_span& slowest);

}  // namespace flatring::host
