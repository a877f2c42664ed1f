// SPDX-License-Identifier: MIT
//
// Turns the records of spans into ETDump's tables. Regions, dispatches and copies show as spans
// too.
#pragma once

#include "dump_state.hpp"

namespace flatring::detail::etdump {

// What turns a stamp into a count that goes up; see follow_record().
template <class Config>
inline constexpr uint32_t stamp_mask = layout<Config>::port::stamps_count_down ? UINT32_MAX : 0;

template <class Config>
FLATRING_DETAIL_INLINE void write_short_span(dump_state<Config>& dump,
                                             const short_span& record) noexcept {
  const bool numbered =
      dump.logs(kinds::delegate_spans) && (record.identity & short_delegate_form) != 0;
  const uint32_t identity = numbered ? record.identity >> 2 : dump.name(record.identity);
  page_header& context = dump.now.context;
  context.time = extend_time(context.time, record.end ^ stamp_mask<Config>);
  const uint64_t start = short_start(context.time, record.start ^ stamp_mask<Config>);
  const span_fields fields = {identity, record.instruction, context.chain, start, context.time, 0,
                              0};
  // With a call for each layout, the compiler works out that layout's links ahead of time.
  if (numbered) return dump.tables.span(shared_shape(layout_of::numbered_delegate), fields);
  dump.tables.span(shared_shape(layout_of::named_span), fields);
}

// Writes the one-slot spans that follow each other from `first`. Returns the record after them.
// Most of a trace is such spans, so each pass does only what its own section needs of them.
template <class Config>
FLATRING_DETAIL_INLINE const slot* write_short_spans(dump_state<Config>& dump, const slot* first,
                                                     const slot* page_end) noexcept {
  const slot* end = first;
  const auto for_each_span = [&](auto visit) __attribute__((always_inline)) {
    do {
      visit(*at_offset<short_span>(end));
    } while (++end != page_end && is_short(end->words[0]));
  };
  // Sections before the cells link to no name, and need only the number of spans. Later sections,
  // and the measuring pass, also need the room that the names take in the supplement.
  dump_encoder& out = dump.out();
  const bool is_hidden = dump.hides_events();
  if (out.active() == section::cells && !is_hidden) {
    for_each_span([&](const short_span& span)
                      __attribute__((always_inline)) { write_short_span(dump, span); });
  } else if (out.active() >= section::cells && dump.may_write_names()) {
    for_each_span([&](const short_span& span) __attribute__((always_inline)) {
      if ((span.identity & short_delegate_form) == 0) dump.name(span.identity);
    });
  } else {
    for_each_span([](const short_span&) {});
  }

  const auto count = static_cast<uint32_t>(end - first);
  if (is_hidden) {
    dump.now.changed.withheld_events += count;
    supplement::write(out, supplement_tag::records, first, size_t{count} * slot_bytes);
  } else {
    if (out.active() != section::cells) dump.tables.skip_spans(count);
    supplement::write(out, supplement_tag::short_spans, &count, sizeof count);
  }
  return end;
}

// True for a record that begins as a long_span does and has a duration.
template <uint32_t Kinds>
FLATRING_DETAIL_INLINE bool shows_as_span(uint32_t head) noexcept {
  const record_kind kind = kind_of(head);
  if constexpr (has_any(Kinds, kinds::system)) {
    if (kind == record_kind::region) return (extra_of(head) & region_is_instant) == 0;
    if (kind == record_kind::dispatch || kind == record_kind::copy) return true;
  }
  return has_any(Kinds, kinds::long_spans) &&
         (kind == record_kind::long_span || kind == record_kind::delegate_span);
}

// Returns true if the table holds all of the record but its head.
template <class Config>
FLATRING_DETAIL_INLINE bool write_long_span(dump_state<Config>& dump,
                                            const long_span& record) noexcept {
  const bool is_delegate_span = kind_of(record.head) == record_kind::delegate_span;
  const uint32_t extra = extra_of(record.head);
  const bool by_name = !is_delegate_span || (extra & named_delegate) != 0;
  const uint32_t identity = by_name ? dump.name(record.identity) : record.identity;

  const uint32_t metadata_bytes = Config::max_metadata_bytes != 0 ? extra >> metadata_shift : 0;
  link metadata = 0;
  if (metadata_bytes != 0) {
    metadata = supplement::write_name(dump.out(), unreferenced, &record + 1, metadata_bytes);
  }
  const unsigned shape =
      is_delegate_span ? delegate_layout(by_name, metadata_bytes != 0) : layout_of::named_span;

  // The Inspector fails on a span that ends before it starts, so that gets no length.
  const bool shortened = record.end < record.start && dump.mends();
  dump.tables.span(shared_shape(shape), {identity, record.instruction, record.chain, record.start,
                                         shortened ? record.start : record.end, metadata, 0});
  return !shortened && (is_delegate_span || kind_of(record.head) == record_kind::long_span);
}

}  // namespace flatring::detail::etdump
