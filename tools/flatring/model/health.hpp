// SPDX-License-Identifier: MIT
//
// Whether a trace can be trusted, and what to change where it cannot.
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

// True where nothing was lost or damaged, and the clock ran.
bool is_sound(const trace& source);

// A tensor ring that holds every tensor of the trace. 0 where none was dropped or overwritten.
uint64_t needed_tensor_bytes(const trace& source);

// Losses with their fixes, gaps, damage, a dead clock and the reader's warnings. The sentences do
// not name the file. None for a sound trace.
std::vector<std::string> health_sentences(const trace& source);

// What to say of a trace that holds no span.
inline constexpr const char* no_spans_hint =
    "The trace holds no spans. A span is recorded when it ends. ExecuTorch records them only if it "
    "was compiled with ET_EVENT_TRACER_ENABLED and was given the tracer when it loaded the method.";

}  // namespace flatring::host
