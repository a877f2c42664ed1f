// SPDX-License-Identifier: MIT
//
// Records spans, in the one-slot form where they fit it.
#pragma once

#include "../../values.hpp"
#include "ledger.hpp"

namespace flatring::detail {

// A span between its beginning and its end. It lives in registers once inlined.
template <class StartTime>
struct span_state {
  mutable StartTime start;  // without `mutable`, GCC keeps a const span on the stack
  uint32_t identity;        // a name_ref, or a delegate's number
  int32_t instruction;
  uint8_t flags;    // is_delegate and named_delegate
  uint8_t tracked;  // see track_open_span()
};

// Stands for a delegate id that has both a name and a number, or neither.
inline constexpr uint32_t bad_number = UINT32_MAX;

inline constexpr int32_t current_chain = INT32_MIN;

template <class Recorder>
FLATRING_DETAIL_INLINE int32_t chain_or_current(const Recorder& recorder, int32_t chain) noexcept {
  if (chain != current_chain) return chain;
  return recorder.state() != nullptr ? recorder.state()->next.chain : 0;
}

// What a span keeps of the time at which it began.
template <class Recorder>
constexpr typename Recorder::start_time start_of(uint64_t time) noexcept {
  return static_cast<typename Recorder::start_time>(Recorder::port::stamps_count_down ? ~time
                                                                                      : time);
}

// The reverse, for a span that is running at `now`.
template <class Recorder>
constexpr uint64_t whole_start(typename Recorder::start_time began, uint64_t now) noexcept {
  using port = typename Recorder::port;
  const auto count = static_cast<uint32_t>(port::stamps_count_down ? ~began : began);
  return port::raw_stamps ? short_start(now, count) : began;
}

// Appends a record that begins as a long_span does. One that ends before it starts is kept as it
// is, and counted.
template <class Recorder>
FLATRING_DETAIL_OUTLINE status append_timed(Recorder& recorder, void* record) noexcept {
  const status stored = recorder.append(record);
  const auto& span = *at_offset<long_span>(record);
  return stored == status::ok && span.end < span.start ? recorder.refuse(status::misuse) : stored;
}

template <class Recorder>
FLATRING_DETAIL_INLINE uint32_t identity_of(Recorder& recorder, const delegate_id& id) noexcept {
  if (!id.name.is_set()) return static_cast<uint32_t>(id.number);
  return id.is_valid() ? resolve(recorder, id.name) : bad_number;
}

constexpr uint8_t flags_of(const delegate_id& id) noexcept {
  return id.name.is_set() && id.is_valid() ? is_delegate | named_delegate : is_delegate;
}

// `span.head` holds only the flags so far.
template <class Recorder>
FLATRING_DETAIL_OUTLINE status record_with_metadata(Recorder& recorder, const long_span& span,
                                                    bytes_view metadata) noexcept {
  constexpr size_t limit = Recorder::config::max_metadata_bytes;
  if (metadata.data == nullptr) return recorder.refuse(status::invalid_argument);
  struct {
    long_span span;
    slot metadata[limit / slot_bytes + 1];
  } record;
  const auto kept = static_cast<uint32_t>(smaller(metadata.size, limit));
  copy_slots(&record.span, &span, sizeof span / slot_bytes);
  record.span.head = make_head(record_kind::delegate_span, head_event, sizeof span + kept,
                               (span.head & ~is_delegate) | kept << metadata_shift);
  zero_words(&record.metadata[kept / slot_bytes], slot_bytes);
  copy_bytes(record.metadata, metadata.data, kept);
  const status stored = append_timed(recorder, &record);
  if (stored == status::ok && kept != metadata.size) return recorder.refuse(status::metadata_cut);
  return (span.head & named_delegate) != 0 ? with_name(stored, span.identity) : stored;
}

template <class Recorder>
FLATRING_DETAIL_INLINE status record_long_span(Recorder& recorder, uint32_t flags,
                                               uint32_t identity, int32_t instruction,
                                               int32_t chain, uint64_t start, uint64_t end,
                                               bytes_view metadata) noexcept {
  long_span span = {flags, identity, instruction, chain_or_current(recorder, chain), start, end};
  const bool numbered = (flags & (is_delegate | named_delegate)) == is_delegate;
  if (numbered && identity == bad_number) return recorder.refuse(status::bad_delegate_id);
  if (metadata.size != 0) return record_with_metadata(recorder, span, metadata);
  const record_kind kind =
      (flags & is_delegate) != 0 ? record_kind::delegate_span : record_kind::long_span;
  span.head = make_head(kind, head_event, sizeof span, flags & ~is_delegate);
  return with_name(append_timed(recorder, &span), numbered ? no_name : identity);
}

// Records a span that ends now, in two slots or more.
template <class Recorder>
FLATRING_DETAIL_INLINE status end_long_span(Recorder& recorder, uint32_t flags, uint32_t identity,
                                            int32_t instruction,
                                            typename Recorder::start_time began,
                                            bytes_view metadata) noexcept {
  const uint64_t end = recorder.now();
  const uint64_t start = whole_start<Recorder>(began, end);
  return record_long_span(recorder, flags, identity, instruction, current_chain, start, end,
                          metadata);
}

// The same without metadata, kept apart so that the hot path passes its arguments in registers.
template <uint32_t Flags, class Recorder>
FLATRING_DETAIL_OUTLINE status end_rare_span(Recorder& recorder, uint32_t identity,
                                             int32_t instruction,
                                             typename Recorder::start_time began) noexcept {
  return end_long_span(recorder, Flags, identity, instruction, began, {});
}

template <uint32_t Flags>
constexpr uint32_t first_word_of(uint32_t identity) noexcept {
  return Flags == 0 ? identity : identity << 2 | short_delegate_form;
}

// The slow path of end_extended_span().
template <uint32_t Flags, class Recorder>
FLATRING_DETAIL_OUTLINE status end_extended_span_in_full(uint64_t start, uint32_t identity,
                                                         int32_t instruction,
                                                         Recorder& recorder) noexcept {
  {
    const typename Recorder::scoped_lock lock;
    const uint64_t end = recorder.read_clock();
    if (high_word(end - start) == 0) {
      return recorder.outcome(
          recorder.put_short(first_word_of<Flags>(identity), static_cast<uint32_t>(instruction),
                             static_cast<uint32_t>(start), static_cast<uint32_t>(end)));
    }
  }
  return end_rare_span<Flags>(recorder, identity, instruction, start);
}

// For a counter that has not 32 bits. Its spans know their whole start, and may be of any length.
// `start` comes first, in the registers in which now() returns it.
template <uint32_t Flags, class Recorder>
FLATRING_DETAIL_HOT status end_extended_span(uint64_t start, uint32_t identity, int32_t instruction,
                                             Recorder& recorder) noexcept {
  {
    const typename Recorder::scoped_lock lock;
    uint32_t stamp = 0;
    if (__builtin_expect(recorder.try_stamp(stamp) && recorder.fits_one_slot(start), 1) &&
        recorder.try_put_short(first_word_of<Flags>(identity), static_cast<uint32_t>(instruction),
                               static_cast<uint32_t>(start), stamp)) {
      return status::ok;
    }
  }
  return end_extended_span_in_full<Flags>(start, identity, instruction, recorder);
}

// Records a span that ends now, and that has a name or a short delegate's number.
template <uint32_t Flags, class Recorder>
FLATRING_DETAIL_INLINE status
end_short_span(Recorder& recorder, const span_state<typename Recorder::start_time>& span) noexcept {
  const name_ref name = Flags == 0 ? span.identity : no_name;
  if constexpr (!enabled || Recorder::port::raw_stamps) {
    const bool stored = recorder.append_short(first_word_of<Flags>(span.identity),
                                              static_cast<uint32_t>(span.instruction), span.start);
    return with_name(recorder.outcome(stored), name);
  } else {
    return with_name(
        end_extended_span<Flags>(span.start, span.identity, span.instruction, recorder), name);
  }
}

// Records a span that ends now, in the smallest form that holds it.
template <class Recorder>
FLATRING_DETAIL_INLINE status record_span(Recorder& recorder,
                                          const span_state<typename Recorder::start_time>& span,
                                          bool as_delegate, bytes_view metadata) noexcept {
  // A span that is all zero has never begun. For a literal name, this test folds away.
  if (__builtin_expect(span.identity == no_name, 0) && span.start == 0 && span.instruction == 0 &&
      span.flags == 0 && span.tracked == 0) {
    return recorder.refuse(status::misuse);
  }
  if (as_delegate != ((span.flags & is_delegate) != 0)) {
    return recorder.refuse(status::wrong_span_kind);
  }
  if (!as_delegate) return end_short_span<0>(recorder, span);
  if (metadata.size != 0 || span.flags != is_delegate) {
    return end_long_span(recorder, span.flags, span.identity, span.instruction, span.start,
                         metadata);
  }
  if (__builtin_expect(span.identity <= max_short_delegate, 1)) {
    return end_short_span<is_delegate>(recorder, span);
  }
  return end_rare_span<is_delegate>(recorder, span.identity, span.instruction, span.start);
}

}  // namespace flatring::detail
