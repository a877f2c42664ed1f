// SPDX-License-Identifier: MIT
//
// The repeated measurements in two captures, paired by operator and by the name of the run.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "time/timeline.hpp"

namespace flatring::host {

// The base capture's, then the new one's.
template <class Item>
using both = std::array<Item, 2>;

// All times are self times, so a slow kernel does not also show in the spans around it.
struct operator_samples {
  std::vector<double> per_call;
  std::vector<double> per_run;  // of complete runs that the firmware began; none for interrupts
  double duration = 0;          // of all calls, children included
  uint64_t calls_in_runs = 0;
  uint64_t last_run = 0;
};

// One name; and one instruction, if the name has the same instructions in both captures.
struct operator_key {
  std::string name;
  int32_t chain = -1;
  int32_t instruction = -1;
  bool foreign = false;  // in ticks of an unknown clock

  // NOLINTNEXTLINE(modernize-use-nullptr): the comparison with 0 is the compiler's own
  auto operator<=>(const operator_key&) const = default;
};

struct time_samples {
  std::map<operator_key, both<operator_samples>> operators;
  // The self time in each complete run, interrupts aside, by its name less any trailing digits.
  std::map<std::string, both<std::vector<double>>> runs;
};

time_samples sample_times(const timeline& base, const timeline& changed);

}  // namespace flatring::host
