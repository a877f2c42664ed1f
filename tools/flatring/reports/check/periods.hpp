// SPDX-License-Identifier: MIT
//
// The time from each start of a span or instant to the next. None is measured across a gap.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "reports/batch.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

struct periods {
  uint64_t count = 0;
  uint64_t longest = 0;
  uint64_t silence = 0;  // from the last start to the end of its trace
};

class period_meter {
 public:
  void watch(const std::string& name) { watched_.try_emplace(name); }

  // Forgets all that it has measured.
  void restart();

  // Takes axis.traces()[index], which is a whole trace or the next batch of one.
  void add(const timeline& axis, size_t index, const batch& facts);

  // Measures whole traces, and nothing else. Those that were cut to one task went on until `ends`,
  // in their ticks.
  void measure(const timeline& axis, std::span<const uint64_t> ends);

  // Of a name that it watches.
  const periods& of(const std::string& name) const { return watched_.at(name).found; }

 private:
  // Events without a gap between them.
  struct stretch {
    std::vector<uint64_t> starts;  // that have not been measured from yet
    uint64_t end = 0;
  };
  struct watched_name {
    periods found;
    std::map<size_t, stretch> by_trace;
  };

  static void add_to(watched_name& watched, const std::string& name, const timeline& axis,
                     size_t index, const batch& facts, uint64_t known_end = 0);

  std::map<std::string, watched_name> watched_;
};

}  // namespace flatring::host
