// SPDX-License-Identifier: MIT
//
// Prints every event on standard output, one a line, in recorded order.
#pragma once

#include "time/timeline.hpp"

namespace flatring::host {

struct event_list_options {
  bool json = false;
  bool runs = false;  // JSON lines for runs too; text always has them
  bool gaps = false;  // likewise
};

void print_events(const timeline& axis, const event_list_options& options);

}  // namespace flatring::host
