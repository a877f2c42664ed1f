// SPDX-License-Identifier: MIT
//
// The report's timeline data, thinned to a bounded size.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "support/json.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

// A name as the report shows it: printable, and cut where it is very long.
std::string report_name(std::string_view name);

// Adds fields to the open object. Returns the number of rows that it left out.
size_t write_timeline_fields(json_writer& json, const timeline& axis);

}  // namespace flatring::host
