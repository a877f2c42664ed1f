// SPDX-License-Identifier: MIT
//
// Tells a link that is too slow from a ring that is too small. Both lose events, but a larger ring
// helps only where the ring gets emptied between one loss and the next.
#pragma once

#include <optional>
#include <string>

#include "model/trace.hpp"

namespace flatring::host {

std::optional<slow_link> find_slow_link(const trace& source);

// Call it before events are cut out, since the link is judged by the events between the gaps.
void keep_link_of_whole(trace& target);

// By how much the link is too slow, and what helps.
std::string describe(const slow_link& link);

}  // namespace flatring::host
