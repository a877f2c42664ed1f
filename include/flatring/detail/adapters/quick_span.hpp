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
FLATRING_DETAIL_INLINE bool try_end_span(Recorder& recorder,
                                         [[maybe_unused]] Fetch fetch) noexcept {
  if constexpr (!enabled || Recorder::config::max_open_spans != 0) {
    return false;
  } else {
    const typename Recorder::scoped_lock lock;
    uint32_t stamp = 0;
    span_state<typename Recorder::start_time> span;
    if (!recorder.try_stamp(stamp) || !fetch(span) || !recorder.fits_one_slot(span.start)) {
      return false;
    }
    return recorder.try_put_short(span.identity, static_cast<uint32_t>(span.instruction),
                                  static_cast<uint32_t>(span.start), stamp);
  }
}

}  // namespace flatring::detail
