// SPDX-License-Identifier: MIT
//
// Finds the doubts that a trace's own events raise. docs/reference/timing.md says what is noticed.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "model/trace.hpp"
#include "time/clock_steps.hpp"
#include "time/clock_stops.hpp"
#include "time/site_lengths.hpp"

namespace flatring::host {

// One pass over the events of one trace, in bounded memory. They may come in batches.
class examination {
 public:
  explicit examination(size_t expected_events) : sites_(expected_events) {}

  // `source` has the runs, names and details that the events refer to.
  void add(const trace& source, std::span<const event> events);

  // Adds what was found to target.health.
  void finish(trace& target) const;

 private:
  struct span_end {
    uint64_t start = 0;
    uint64_t end = 0;
    uint16_t task = 0;
  };

  void check_overlap(const trace& source, const event& span) {
    if (span.task != latest_.task) latest_other_ = latest_;
    latest_ = {span.start, span.end, span.task};
    if (span.start < latest_other_.end && span.end > latest_other_.start && !overlap_) {
      note_overlap(source, span);
    }
  }
  void add_any(const trace& source, const event& item, bool raw_ticks);
  void measure_sites(std::span<const event> spans);
  void note_overlap(const trace& source, const event& span);
  void note_backwards(const trace& source, const event& span);

  site_lengths sites_;
  clock_stops stops_;
  clock_steps steps_;
  span_end latest_;        // of any task
  span_end latest_other_;  // of any task but that one
  uint64_t usual_spans_ = 0;
  bool switches_ = false;
  std::optional<doubt> overlap_;
  std::optional<doubt> backwards_;
};

// Examines each trace, and their clocks against each other. Call it once their rates are final.
void raise_doubts(std::span<trace> traces);

}  // namespace flatring::host
