// SPDX-License-Identifier: MIT
//
// Notices a clock that stood still. A span of no length proves nothing, since it may be shorter
// than a tick. The proof is work that takes many ticks elsewhere, and took none at one reading.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "model/trace.hpp"
#include "time/site_lengths.hpp"

namespace flatring::host {

class clock_stops {
 public:
  // Each span that the trace's clock timed goes to one of these, in recorded order.
  void add_moving() {
    moved_ = true;
    at_end_ = false;
  }
  void add_empty(const trace& source, const event& span, site_lengths::index site);

  std::optional<doubt> finish(const trace& source, const site_lengths& sites) const;

 private:
  // Spans of no length, all at one reading.
  struct stall {
    uint64_t tick = 0;
    uint64_t spans = 0;
    uint64_t first_run = 0;
    uint64_t last_run = 0;

    void add(const stall& more);
  };

  struct site_stalls {
    std::vector<stall> first;  // the first few
    uint64_t count = 0;
    uint64_t last_tick = 0;
  };

  std::vector<stall> proven_stalls(const trace& source, const site_lengths& sites) const;
  bool ends_with_too_many(const trace& source) const;

  std::map<site_lengths::index, site_stalls> by_site_;
  stall latest_;
  uint64_t most_before_ = 0;  // the spans of the longest stall before the latest
  bool moved_ = false;        // any two readings differ
  bool at_end_ = false;       // nothing has taken time since the latest stall
};

}  // namespace flatring::host
