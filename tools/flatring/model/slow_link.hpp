// SPDX-License-Identifier: MIT
//
// Tells a link that is too slow from a ring that is too small. Both lose events, but a larger ring
// helps only where the ring gets emptied between one loss and the next.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "model/trace.hpp"

namespace flatring::host {

// The stretch at the end of a trace in which the ring never emptied.
struct slow_link {
  uint64_t carried = 0;  // events
  uint64_t lost = 0;
  double seconds = 0;  // 0 is unknown
};

std::optional<slow_link> find_slow_link(const trace& source);

// By how much the link is too slow, and what helps.
std::string describe(const slow_link& link);

}  // namespace flatring::host
