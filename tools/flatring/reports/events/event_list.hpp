// SPDX-License-Identifier: MIT
//
// Lists every event, one a line, in recorded order.
#pragma once

#include <functional>
#include <string_view>

#include "time/timeline.hpp"

namespace flatring::host {

struct event_list_options {
  bool json = false;
  bool runs = false;  // JSON lines for runs too; text always has them
  bool gaps = false;  // likewise
};

// Takes one line at a time, without its line break.
using line_consumer = std::function<void(std::string_view)>;

void list_events(const timeline& axis, const event_list_options& options,
                 const line_consumer& output);

}  // namespace flatring::host
