// SPDX-License-Identifier: MIT
//
// Tells a change from noise, given repeated measurements before and after.
//
// The samples are first made comparable: a cold first one is set aside, and those of the same input
// are paired. Then they are looked at in three ways, since a slowdown may be of every run, of a few
// among many, or of a few by far: the typical sample, the mean, and the slow tail.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace flatring::host {

// The base capture's, then the new one's.
template <class Item>
using both = std::array<Item, 2>;

struct sample {
  double value = 0;
  uint64_t run = 0;    // its number
  uint32_t input = 0;  // equal for samples that had the same work to do
  bool first = false;  // of its trace, so it may have met cold caches
};

// In recorded order.
using samples = std::vector<sample>;

// The new samples that are slower than any of the base's, by more than the limit and the scatter.
struct slow_tail {
  size_t count = 0;
  size_t among = 0;
  uint64_t run = 0;    // of the slowest
  double slowest = 0;  // its value
  double usual = 0;    // the most that the base gives reason to expect in its place
};

struct measured_change {
  double before = 0;
  double after = 0;
  // The largest difference that noise explains. Unknown with one sample on each side.
  std::optional<double> noise;
  double margin = 0;    // the true difference is greater by more than this one time in twenty
  bool paired = false;  // by input
  std::optional<slow_tail> tail = {};

  double difference() const { return after - before; }
};

struct change_meter {
  double chance = 0.01;   // that noise alone passes for growth
  double limit = 0.05;    // the growth that matters, as a share of the base
  double resolution = 1;  // the smallest step of a value

  // Neither list may be empty.
  measured_change operator()(both<samples> sides) const;
};

}  // namespace flatring::host
