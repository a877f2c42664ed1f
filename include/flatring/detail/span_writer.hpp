// SPDX-License-Identifier: MIT
//
// Records spans, in the one-slot form where they fit it.
#pragma once

#include "../values.hpp"
#include "tables.hpp"

namespace flatring::detail {

// A span between its beginning and its end. It lives in registers once inlined.
template <class StartTime>
struct span_state {
  StartTime start;
  uint32_t identity;  // a name_ref, or a delegate's number
  int32_t instruction;
  uint8_t flags;    // is_delegate and named_delegate
  uint8_t tracked;  // see track_open_span()
  bool valid;       // false for a bad delegate id
};

inline constexpr int32_t current_chain = INT32_MIN;

template <class Recorder>
FLATRING_DETAIL_INLINE int32_t chain_or_current(const Recorder& recorder, int32_t chain) noexcept {
  if (chain != current_chain) return chain;
  return recorder.state() != nullptr ? recorder.state()->next.chain : 0;
}

template <class Recorder>
FLATRING_DETAIL_INLINE span_state<typename Recorder::start_time> begin_span(Recorder& recorder,
                                                                            uint32_t identity,
                                                                            int32_t instruction,
                                                                            uint8_t flags,
                                                                            bool valid) noexcept {
  if constexpr (Recorder::config::max_open_spans != 0) {
    const uint64_t time = recorder.now();
    const uint8_t tracked =
        valid ? track_open_span(recorder, identity, instruction, flags, time) : 0;
    const auto start = static_cast<typename Recorder::start_time>(
        Recorder::port::stamps_count_down ? ~time : time);
    return {start, identity, instruction, flags, tracked, valid};
  } else {
    return {recorder.span_start(), identity, instruction, flags, 0, valid};
  }
}

template <class Recorder>
FLATRING_DETAIL_INLINE uint32_t identity_of(Recorder& recorder, const delegate_id& id) noexcept {
  return id.name.is_set() ? resolve(recorder, id.name) : static_cast<uint32_t>(id.number);
}

constexpr uint8_t flags_of(const delegate_id& id) noexcept {
  return id.name.is_set() ? is_delegate | named_delegate : is_delegate;
}

// `span.head` holds only the flags so far.
template <class Recorder>
FLATRING_DETAIL_OUTLINE status record_delegate(Recorder& recorder, const long_span& span,
                                               bytes_view metadata) noexcept {
  constexpr size_t limit = Recorder::config::max_metadata_bytes;
  if (metadata.data == nullptr && metadata.size != 0)
    return recorder.refuse(status::invalid_argument);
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
  if ((flags & is_delegate) != 0) return record_delegate(recorder, span, metadata);
  span.head = make_head(record_kind::long_span, head_event, sizeof span, flags);
  return with_name(recorder.append(&span), identity);
}

// Records a span that ends now.
template <class Recorder>
FLATRING_DETAIL_INLINE status record_span(Recorder& recorder,
                                          const span_state<typename Recorder::start_time>& span,
                                          bytes_view metadata) noexcept {
  using port = typename Recorder::port;
  const bool plain = (span.flags & is_delegate) == 0;
  const bool fits_a_slot = plain || (span.flags == is_delegate &&
                                     span.identity <= max_short_delegate && metadata.size == 0);
  const uint32_t first_word = plain ? span.identity : span.identity << 2 | short_delegate_form;
  const auto instruction = static_cast<uint32_t>(span.instruction);
  const name_ref name = plain ? span.identity : no_name;
  uint64_t start = span.start;
  uint64_t end = 0;
  if constexpr (port::raw_stamps) {
    const auto reading = static_cast<uint32_t>(span.start);
    if (fits_a_slot)
      return with_name(recorder.outcome(recorder.append_short(first_word, instruction, reading)),
                       name);
    end = recorder.now();
    start = short_start(end, port::stamps_count_down ? ~reading : reading);
  } else {
    const typename Recorder::scoped_lock lock;
    end = recorder.keep_time();
    if (fits_a_slot && (end - start) >> 32 == 0) {
      const bool stored = recorder.put_short(first_word, instruction, static_cast<uint32_t>(start),
                                             static_cast<uint32_t>(end));
      return with_name(recorder.outcome(stored), name);
    }
  }
  return record_long_span(recorder, span.flags, span.identity, span.instruction, current_chain,
                          start, end, metadata);
}

template <class Recorder>
FLATRING_DETAIL_INLINE status end_span(Recorder& recorder,
                                       const span_state<typename Recorder::start_time>& span,
                                       bool as_delegate, bytes_view metadata) noexcept {
  status result = status::ok;
  if (as_delegate != ((span.flags & is_delegate) != 0)) {
    result = recorder.refuse(status::wrong_span_kind);
  } else if (!span.valid) {
    result = recorder.refuse(status::bad_delegate_id);
  } else {
    result = record_span(recorder, span, metadata);
  }
  if constexpr (Recorder::config::max_open_spans != 0) forget_open_span(recorder, span.tracked);
  return result;
}

}  // namespace flatring::detail
