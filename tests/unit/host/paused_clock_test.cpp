// SPDX-License-Identifier: MIT
//
// A clock with pauses, held against one that is stepped tick by tick.
#include "time/paused_clock.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <random>
#include <vector>

using namespace flatring::host;

TEST_CASE("a paused clock leaves out its pauses, however they overlap or cluster") {
  constexpr uint64_t steps = 256;
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const uint64_t step = uint64_t{1} << (seed % 8 * 8);  // up to the whole range of 64 bits
    std::vector<interval> pauses(seed % 40);
    std::vector<bool> paused(steps);
    for (interval& pause : pauses) {
      const uint64_t start = random() % steps >> random() % 4;
      const uint64_t end = std::min(start + random() % 6, steps - 1);
      for (uint64_t at = start; at < end; ++at) paused[at] = true;
      pause = {start * step, end * step};
    }
    const paused_clock clock(pauses);
    std::vector<uint64_t> expected;
    std::vector<uint64_t> found;
    for (uint64_t at = 0, running = 0; at < steps; running += paused[at++] ? 0 : step) {
      expected.push_back(running);
      found.push_back(clock({0, at * step}).end);
    }
    CHECK(found == expected);
  }
}
