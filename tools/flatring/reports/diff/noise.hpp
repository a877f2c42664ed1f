// SPDX-License-Identifier: MIT
//
// Tells a change from noise, given repeated measurements before and after.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace flatring::host {

struct measured_change {
  double before = 0;
  double after = 0;
  // The largest difference that noise explains. Unknown with one sample on each side.
  std::optional<double> noise;

  double difference() const { return after - before; }
};

class change_meter {
 public:
  // Among that many comparisons, noise alone passes for a change about one time in a hundred.
  explicit change_meter(size_t comparisons);

  // Compares the means without the lowest and highest fifth (Yuen's test), so that a cold first
  // run hides nothing. The plain means (Welch's test) stand in where they clearly see more, as
  // after a slowdown of only some runs. Neither list may be empty.
  measured_change operator()(std::vector<double> before, std::vector<double> after) const;

 private:
  double chance_;  // that noise alone passes for a change in one comparison
};

}  // namespace flatring::host
