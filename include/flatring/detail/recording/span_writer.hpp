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

template <class Recorder>
FLATRING_DETAIL_INLINE span_state<typename Recorder::start_time> begin_span(
    Recorder& recorder, uint32_t identity, int32_t instruction, uint8_t flags) noexcept {
  if constexpr (Recorder::config::max_open_spans != 0) {
    const uint64_t time = recorder.now();
    const bool valid = flags != is_delegate || identity != bad_number;
    const uint8_t tracked =
        valid ? track_open_span(recorder, identity, instruction, flags, time) : 0;
    const auto start = static_cast<typename Recorder::start_time>(
        Recorder::port::stamps_count_down ? ~time : time);
    return {start, identity, instruction, flags, tracked};
  } else {
    return {recorder.span_start(), identity, instruction, flags, 0};
  }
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
  const status stored = recorder.append(&record);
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
  return with_name(recorder.append(&span), numbered ? no_name : identity);
}

// Records a span that ends now, in two slots or more.
template <class Recorder>
FLATRING_DETAIL_INLINE status end_long_span(Recorder& recorder, uint32_t flags, uint32_t identity,
                                            int32_t instruction,
                                            typename Recorder::start_time began,
                                            bytes_view metadata) noexcept {
  using port = typename Recorder::port;
  const uint64_t end = recorder.now();
  const auto reading = static_cast<uint32_t>(port::stamps_count_down ? ~began : began);
  const uint64_t start = port::raw_stamps ? short_start(end, reading) : began;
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

// Records a span that ends now, and that has a name or a short delegate's first word.
template <uint32_t Flags, class Recorder>
FLATRING_DETAIL_INLINE status
end_short_span(Recorder& recorder, const span_state<typename Recorder::start_time>& span) noexcept {
  const uint32_t first_word = Flags == 0 ? span.identity : span.identity << 2 | short_delegate_form;
  const name_ref name = Flags == 0 ? span.identity : no_name;
  const auto instruction = static_cast<uint32_t>(span.instruction);
  const auto start = static_cast<uint32_t>(span.start);
  if constexpr (Recorder::port::raw_stamps) {
    return with_name(recorder.outcome(recorder.append_short(first_word, instruction, start)), name);
  } else {
    {
      const typename Recorder::scoped_lock lock;
      const uint64_t end = recorder.keep_time();
      if ((end - span.start) >> 32 == 0) {
        return with_name(recorder.outcome(recorder.put_short(first_word, instruction, start,
                                                             static_cast<uint32_t>(end))),
                         name);
      }
    }
    return end_rare_span<Flags>(recorder, span.identity, span.instruction, span.start);
  }
}

template <class Recorder>
FLATRING_DETAIL_INLINE status end_span(Recorder& recorder,
                                       const span_state<typename Recorder::start_time>& span,
                                       bool as_delegate, bytes_view metadata) noexcept {
  status result = status::ok;
  if (as_delegate != ((span.flags & is_delegate) != 0)) {
    result = recorder.refuse(status::wrong_span_kind);
  } else if (!as_delegate) {
    result = end_short_span<0>(recorder, span);
  } else if (metadata.size != 0 || span.flags != is_delegate) {
    result =
        end_long_span(recorder, span.flags, span.identity, span.instruction, span.start, metadata);
  } else if (__builtin_expect(span.identity <= max_short_delegate, 1)) {
    result = end_short_span<is_delegate>(recorder, span);
  } else {
    result = end_rare_span<is_delegate>(recorder, span.identity, span.instruction, span.start);
  }
  if constexpr (Recorder::config::max_open_spans != 0) forget_open_span(recorder, span.tracked);
  return result;
}

}  // namespace flatring::detail
