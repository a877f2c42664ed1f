// SPDX-License-Identifier: MIT
//
// Ends a plain span without the slow paths. Adapters are called out of line, and would
// otherwise save registers at each call for slow paths that they seldom take.
#pragma once

#include "../../tracer.hpp"

namespace flatring::detail {

// Returns false, having recorded and counted nothing, where end_span() must do the work.
// fetch(span) sets the span, or declines. It runs after the clock is read, which may be a call.
template <class Recorder, class Fetch>
FLATRING_DETAIL_INLINE bool try_end_span(Recorder& recorder, Fetch fetch) noexcept {
  if constexpr (!enabled || Recorder::config::max_open_spans != 0) {
    return false;
  } else {
    constexpr bool raw = Recorder::port::raw_stamps;
    const typename Recorder::scoped_lock lock;
    const uint64_t end = raw ? recorder.stamp() : recorder.read_clock();
    const tracer_state* const state = recorder.state();
    span_state<typename Recorder::start_time> span;
    if ((!raw && state == nullptr) || !fetch(span)) return false;
    // Neither the span nor the silence before it may be long.
    if (!raw && ((end - span.start) | (end - state->next.time)) >> 31 != 0) return false;
    return recorder.try_put_short(span.identity, static_cast<uint32_t>(span.instruction),
                                  static_cast<uint32_t>(span.start), static_cast<uint32_t>(end));
  }
}

}  // namespace flatring::detail
