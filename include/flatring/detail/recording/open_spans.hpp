// SPDX-License-Identifier: MIT
//
// Begins and ends spans. With max_open_spans, each also stands in the ledger while it is open.
#pragma once

#include "span_writer.hpp"

namespace flatring::detail {

template <class Recorder>
FLATRING_DETAIL_HOT span_state<typename Recorder::start_time> begin_tracked_span(
    Recorder& recorder, uint32_t identity, int32_t instruction, uint8_t flags) noexcept {
  const bool valid = flags != is_delegate || identity != bad_number;
  uint64_t time = 0;
  uint8_t tracked = 0;
  {
    const typename Recorder::scoped_lock lock;
    time = recorder.read_clock();
    if (valid) tracked = try_track_open_span(recorder, identity, instruction, flags, time);
  }
  if (__builtin_expect(tracked == 0, 0) && valid) {
    tracked = track_open_span(recorder, identity, instruction, flags, time);
  }
  return {start_of<Recorder>(time), identity, instruction, flags, tracked};
}

template <class Recorder>
FLATRING_DETAIL_INLINE span_state<typename Recorder::start_time> begin_span(
    Recorder& recorder, uint32_t identity, int32_t instruction, uint8_t flags) noexcept {
  if constexpr (enabled && Recorder::config::max_open_spans != 0) {
    return begin_tracked_span(recorder, identity, instruction, flags);
  } else {
    return {recorder.span_start(), identity, instruction, flags, 0};
  }
}

// For a way out that is about to copy the open spans. A span that hangs logs nothing, so only this
// tells its age.
template <class Recorder>
FLATRING_DETAIL_INLINE void date_open_spans([[maybe_unused]] Recorder& recorder) noexcept {
  if constexpr (enabled && Recorder::config::max_open_spans != 0) {
    const typename Recorder::scoped_lock lock;
    if (!recorder.recording()) return;
    recorder.state()->frozen_at = recorder.read_clock();
    recorder.state()->checksum = 0;  // an NMI may have frozen the trace meanwhile
  }
}

// Locked. False once the span has ended: its entry is then free, or another span's.
template <class Recorder>
FLATRING_DETAIL_INLINE bool is_entry_of(const open_span_record& entry, uint32_t identity,
                                        typename Recorder::start_time began) noexcept {
  return entry.head != 0 && entry.identity == identity &&
         load_word(&entry.start) == static_cast<uint32_t>(start_of<Recorder>(began));
}

// The ledger has the span's whole start, so even a 32-bit counter times it at any length.
template <class Recorder>
FLATRING_DETAIL_OUTLINE status
end_tracked_span(Recorder& recorder, const span_state<typename Recorder::start_time>& span,
                 bool as_delegate, bytes_view metadata) noexcept {
  if (span.tracked == 0 || recorder.state() == nullptr) {
    return record_span(recorder, span, as_delegate, metadata);
  }
  const open_span_record& entry = tracked_entry<Recorder>(*recorder.state(), span.tracked);
  if (!is_entry_of<Recorder>(entry, span.identity, span.start)) {
    return recorder.refuse(status::misuse);
  }
  const uint64_t end = recorder.now();
  const bool is_long = (end - entry.start) >> 31 != 0;
  const status result =
      is_long && as_delegate == ((span.flags & is_delegate) != 0)
          ? record_long_span(recorder, span.flags, span.identity, span.instruction, current_chain,
                             entry.start, end, metadata)
          : record_span(recorder, span, as_delegate, metadata);
  forget_open_span(recorder, span.tracked);
  return result;
}

// The hot path of the same, for a plain span. False, with nothing changed, where it does not serve.
template <class Recorder>
FLATRING_DETAIL_HOT bool try_end_tracked_span(
    Recorder& recorder, const span_state<typename Recorder::start_time>& span) noexcept {
  const typename Recorder::scoped_lock lock;
  uint32_t stamp = 0;
  write_window& window = *recorder.window;
  if (span.tracked == 0 || !window.has_room(1)) return false;
  tracer_state& state = recorder.state_of(window);
  open_span_record& entry = tracked_entry<Recorder>(state, span.tracked);
  if (!is_entry_of<Recorder>(entry, span.identity, span.start)) return false;
  // The last reading is less than half a wrap old. So the span fits one slot if it began less than
  // half a wrap before that.
  const uint64_t last = recorder.last_reading();
  const auto began = static_cast<uint32_t>(start_of<Recorder>(span.start));
  const uint32_t other_wrap = high_word(last) ^ load_word(&entry.start, 4);
  if ((other_wrap | (static_cast<uint32_t>(last) - began) >> 31) != 0) return false;
  if (!recorder.try_stamp(stamp)) return false;
  recorder.fill(window, window.cursor, span.identity, static_cast<uint32_t>(span.instruction),
                static_cast<uint32_t>(span.start), stamp);
  entry.head = 0;
  Recorder::port::publish(&entry, sizeof entry.head);
  state.checksum = 0;  // an NMI may have frozen the trace meanwhile
  state.next_open_span = span.tracked;
  return true;
}

template <class Recorder>
FLATRING_DETAIL_INLINE status end_span(Recorder& recorder,
                                       const span_state<typename Recorder::start_time>& span,
                                       bool as_delegate, bytes_view metadata) noexcept {
  if constexpr (enabled && Recorder::config::max_open_spans != 0) {
    if (!as_delegate && span.flags == 0 &&
        __builtin_expect(try_end_tracked_span(recorder, span), 1)) {
      return with_name(status::ok, span.identity);
    }
    // Only this copy needs an address, so the span itself can stay in registers.
    return end_tracked_span(recorder,
                            {span.start, span.identity, span.instruction, span.flags, span.tracked},
                            as_delegate, {metadata.data, metadata.size});
  } else {
    return record_span(recorder, span, as_delegate, metadata);
  }
}

}  // namespace flatring::detail
