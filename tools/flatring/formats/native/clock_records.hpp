// SPDX-License-Identifier: MIT
//
// Turns the clock changes that a capture still holds into the trace's clock.
#pragma once

#include <cstdint>
#include <flatring/format/system_records.hpp>
#include <map>

#include "model/trace.hpp"

namespace flatring::host {

// Sets the rate and the changes of target.clock, and raises clock_changes_lost where a missing
// change may spoil a span. The target's events and gaps are final, and spans across gaps marked.
// `changes` is by number. `final_hz` is the latest rate that a header states, or 0. `paged_from` is
// the time from which unbroken pages lead to the first of `changes`; UINT64_MAX if none holds it.
// No change before `first_number` is missed.
void set_clock_changes(trace& target,
                       const std::map<uint32_t, detail::clock_change_record>& changes,
                       uint64_t final_hz, uint64_t paged_from, uint32_t first_number);

// For a span of the latest run whose two counts put its start before time 0.
void doubt_start_before_zero(trace& target);

}  // namespace flatring::host
