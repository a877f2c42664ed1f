// SPDX-License-Identifier: MIT
//
// What a trace lost, and what to change so that it does not. verdict.hpp draws the conclusion.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

// The enumerator's own name, such as "ring_full".
const char* status_name(status reason);

// True where more may be lost than health.lost() says.
bool loss_is_lower_bound(const trace_health& health);

// True where the tracer timed spans, and its clock gave each of them a length of 0.
bool clock_is_dead(const trace& source);

// A tensor ring that holds every tensor of the trace. 0 where none was dropped or overwritten.
uint64_t needed_tensor_bytes(const trace& source);

// Losses with their fixes, gaps, damage, doubts and the reader's warnings. The sentences do
// not name the file. None for a sound trace.
std::vector<std::string> health_sentences(const trace& source);

// What to say of a trace that holds no span.
std::string why_no_spans(const trace& source);

// For --clock-hz. It warns where the trace states another rate.
void replace_clock_rate(trace& target, uint64_t hz);

}  // namespace flatring::host
