// SPDX-License-Identifier: MIT
//
// Notices a clock that was set while it was in use.
//
// A 64-bit clock shows a step back as such. A narrower counter is extended, so each step back reads
// as a wrap: a leap forward of nearly the counter's range, or one that ends at a count near 0. Real
// waits of just that length are rare, and each check says what else it asks for to rule them out.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/trace.hpp"
#include "time/site_lengths.hpp"

namespace flatring::host {

class clock_steps {
 public:
  // True where not even SysTick would have wrapped between the event's readings and `other`.
  static bool in_one_range(const event& item, uint64_t other) {
    return ((item.start ^ other) | (item.end ^ other)) >> systick_bits == 0;
  }

  // Each event that the tracer stamped itself goes to one of these two, in recorded order. The
  // first takes nearly all: it returns false, having done nothing, for one near a wrap or a run's
  // start.
  bool add_if_plain(const event& item) {
    if (!in_one_range(item, last_end_) || item.end < std::max(item.start, last_end_) ||
        item.run != last_run_) {
      return false;
    }
    if (systick_.readings != 0 && !is_near_systick_top(std::max(item.start, last_end_)))
      systick_ = {};
    lap_first_ = std::min(lap_first_, item.start);
    last_end_ = item.end;
    return true;
  }
  // Returns false for a span whose length is suspect, and so says nothing of its site.
  bool add(const trace& source, const event& item, site_lengths::index site);

  std::optional<doubt> finish(const trace& source, const site_lengths& sites) const;

 private:
  static constexpr uint32_t no_run = UINT32_MAX;
  static constexpr unsigned systick_bits = 24;
  static constexpr uint64_t systick_mask = (uint64_t{1} << systick_bits) - 1;

  // Where something was seen.
  struct sighting {
    uint64_t run = 0;
    std::string name;
    site_lengths::index site = site_lengths::none;
    uint64_t start = 0;
    uint64_t end = 0;
  };

  // A span that seems to have outlasted the 32-bit counter.
  struct short_reading {
    uint64_t run = 0;
    std::string name;
    uint64_t lost_wraps = 0;
  };

  // Two readings with a wrap of a 32-bit counter, and no other reading, between them.
  struct crossing {
    uint64_t before = 0;
    uint64_t after = 0;
    uint64_t run = 0;
  };

  // The readings since the last one that SysTick could not give under a short reload value.
  struct systick_stretch {
    uint64_t readings = 0;
    uint64_t first_run = 0;  // an index into trace::runs
    uint64_t last = 0;
    uint64_t wraps = 0;
    uint64_t lowest = systick_mask;
    uint64_t spans_across = 0;  // that hold a wrap
    // The first count after the latest wrap, and how often it was above or below the one before.
    uint64_t phase = 0;
    uint64_t rises = 0;
    uint64_t falls = 0;
  };

  static bool is_near_systick_top(uint64_t reading) {
    return (reading & systick_mask) > systick_mask / 4 * 3;
  }
  void follow_systick(const event& item);
  void add_systick_reading(const event& item, uint64_t reading);
  void follow_laps(const trace& source, const event& item);
  void look_for_lost_wraps(const trace& source, const event& item);

  std::optional<doubt> stepped_back() const;
  std::optional<doubt> taken_systick(const trace& source) const;
  std::optional<doubt> false_wraps(const site_lengths& sites) const;
  std::optional<doubt> lost_wraps() const;

  uint64_t last_end_ = 0;
  uint32_t last_run_ = no_run;
  uint64_t run_began_ = 0;  // the last reading before the current run's events

  std::optional<sighting> first_step_;  // from `start` back to `end`
  std::optional<doubt> stepped_runs_;   // only its runs are used

  uint64_t lap_first_ = UINT64_MAX;  // the earliest reading since the latest wrap
  std::vector<crossing> crossings_;
  std::vector<sighting> across_wraps_;
  std::array<uint64_t, 65> silences_{};  // the long ones, by their bit width

  systick_stretch systick_;

  std::optional<short_reading> first_short_;
  uint64_t short_spans_ = 0;
  uint64_t long_after_silence_ = 0;
};

}  // namespace flatring::host
