// SPDX-License-Identifier: MIT
//
// Tells a change from noise, given repeated measurements before and after.
#pragma once

#include <optional>
#include <vector>

namespace flatring::host {

struct measured_change {
  double before = 0;
  double after = 0;
  // Noise alone exceeds this about 3 times in 1,000. Unknown with one sample on each side.
  std::optional<double> noise;

  double difference() const { return after - before; }
};

// Compares the means without the lowest and highest fifth (Yuen's test), so that a cold first run
// hides nothing. The plain means (Welch's test) stand in where they clearly see more, as after a
// slowdown of only some runs. Neither list may be empty.
measured_change measure_change(std::vector<double> before, std::vector<double> after);

}  // namespace flatring::host
