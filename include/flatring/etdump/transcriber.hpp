// SPDX-License-Identifier: MIT
//
// Walks a snapshot's pages and describes them as an ETDump, once for each pass of the encoder.
//
// A span goes to the tables. Every other record goes to the supplement as it is, and also to the
// tables where ETDump has a form for it.
#pragma once

#include "value_writer.hpp"

namespace flatring::detail::etdump {

// How much of the catalog was whole when the dump was measured.
template <bool Needed>
struct finished_catalog {
  uint32_t finished_bytes;
};
template <>
struct finished_catalog<false> {};

template <class Config>
class transcriber : value_writer<Config>, finished_catalog<Config::max_descriptions != 0> {
  using base = value_writer<Config>;
  using base::mends;
  using base::name;
  using base::now;
  using base::view;

 public:
  // A firmware that never asks for the exact mode does not link what only that needs.
  FLATRING_DETAIL_INLINE transcriber(const snapshot_view& held, bool exact) noexcept
      : base(held, exact ? write_allocation : nullptr) {}

  using base::dump_bytes;
  using base::tensor_bytes;
  FLATRING_DETAIL_INLINE const changes& changed() const noexcept { return now().changed; }

  FLATRING_DETAIL_INLINE void measure() noexcept {
    out().reset();
    pass(table_writer::measuring, nullptr);
  }

  // False if the sink failed.
  FLATRING_DETAIL_OUTLINE bool pass(unsigned part, const flatbuffer::sink* output) noexcept {
    return out().pass(
        part, output, [this]() __attribute__((always_inline)) {
          if (out().active() != section::head) describe();
          out().end_dump();
        });
  }

 private:
  using sizes = layout<Config>;
  static constexpr uint32_t stamp_mask = sizes::port::stamps_count_down ? UINT32_MAX : 0;
  static_assert(sizes::catalog_bytes / 4 <= max_supplement_entry_words,
                "flatring: an ETDump carries 64 MiB of names at most; lower max_names");

  FLATRING_DETAIL_INLINE table_writer& out() noexcept { return *this; }

  FLATRING_DETAIL_INLINE void describe() noexcept {
    zero_words(&now(), sizeof now());
    this->forget_names();
    now().context.first_event = view().first_event;
    out().begin_dump();
    write_state();
    uint32_t offset = view().first_page;
    for (uint32_t left = view().pages; left != 0; --left, offset = view().page_after(offset)) {
      write_page(view().page(offset));
    }
    if (now().next_event() != view().end_event) now().run.is_partial = true;
    this->close_run(!now().any_events);
  }

  FLATRING_DETAIL_INLINE void write_state() noexcept {
    static_assert(offsetof(snapshot_view, end_event) == offsetof(snapshot_view, first_event) + 4);
    out().entry(supplement_tag::extent,
                at_offset<uint8_t>(&view(), offsetof(snapshot_view, first_event)), 8);
    out().entry(supplement_tag::losses, &view().losses, sizeof(loss_counts));
    const tracer_state* const state = view().state;
    if (state == nullptr) return;
    out().entry(supplement_tag::header, state, sizeof(image_header));
    for (uint32_t at = sizes::open_spans_at; at != sizes::catalog_at; at += table_entry_bytes) {
      write_table_entry(at_offset<slot>(state, at));
    }
    out().entry(supplement_tag::catalog, at_offset<slot>(state, sizes::catalog_at),
                view().catalog_used);
    if constexpr (Config::max_descriptions != 0) {
      write_described_names(at_offset<slot>(state, sizes::catalog_at));
    }
  }

  // These change between passes, so each takes the same room whatever it holds.
  FLATRING_DETAIL_OUTLINE void write_table_entry(const slot* entry) noexcept {
    alignas(8) slot copy[table_entry_bytes / slot_bytes];
    {
      const typename sizes::port::scoped_lock lock;
      copy_slots(copy, entry, table_entry_bytes / slot_bytes);
    }
    out().entry(supplement_tag::table_entry, copy, sizeof copy);
    if (Config::max_open_spans == 0 ||
        entry >= at_offset<slot>(view().state, sizes::clock_changes_at))
      return;
    name_ref used = no_name;
    for_each_name_in_table(copy, sizeof copy, [&](name_ref found) { used = found; });
    if (!is_literal(used)) used = no_name;
    constexpr uint32_t room = 127;
    const size_t end =
        out().position(section::supplement) + table_writer::name_entry_head + 4 + room + 1;
    out().name_entry(used, view().text(used), bounded_length(view().text(used), room));
    while (out().position(section::supplement) != end)
      out().entry(supplement_tag::padding, nullptr, 0);
  }

  // An entry that was being written when the dump was measured may be finished in a later pass.
  FLATRING_DETAIL_OUTLINE void write_described_names(const void* catalog) noexcept {
    if (out().active() == table_writer::measuring) {
      this->finished_bytes = view().catalog_used;
      for_each_entry(catalog, this->finished_bytes,
                     [this](uint32_t at, entry_head head, const void*) {
                       if (head.kind == entry_kind::pending)
                         this->finished_bytes = smaller(this->finished_bytes, at);
                     });
    }
    for_each_described_name(catalog, this->finished_bytes, [this](name_ref used) { name(used); });
  }

  FLATRING_DETAIL_INLINE void write_page(const page_header& page) noexcept {
    if (page.first_event != now().next_event()) now().run.is_partial = true;
    if (page.run != now().context.run) {
      this->close_run(false);
      now().run.is_partial = true;
    }
    const uint64_t time = page_time(page.time, now().context.time);
    copy_slots(&now().context, &page, sizeof page / slot_bytes);
    now().context.time = time;
    out().entry(supplement_tag::page, &page, sizeof page);

    const slot* at = at_offset<slot>(&page + 1);
    for (const slot* const end = at + page.slots; at != end;) {
      if (is_short(at->words[0])) {
        at = write_short_spans(at, end);
        continue;
      }
      const slot* const next = at + record_slots(at, end);
      if (next == at) return;
      write_record(at, next);
      at = next;
    }
  }

  // Interrupts strike different runs at different places, and the Inspector merges only equal runs.
  FLATRING_DETAIL_INLINE bool is_hidden() const noexcept {
    return now().context.task >= first_interrupt_task && mends();
  }

  // Those that follow each other from `first`. Returns the record after them.
  FLATRING_DETAIL_INLINE const slot* write_short_spans(const slot* first,
                                                       const slot* end) noexcept {
    const slot* last = first;
    while (++last != end && is_short(last->words[0])) {
    }
    // The sections before the cells lead to no string, and need only the number of events.
    if (out().active() == section::cells) {
      for (const slot* at = first; at != last; ++at) write_short_span(*at_offset<short_span>(at));
    } else if (out().active() > section::cells) {
      for (const slot* at = first; at != last; ++at) {
        if ((at->words[0] & short_delegate_form) == 0) name(at->words[0]);
      }
    }
    const auto count = static_cast<uint32_t>(last - first);
    if (is_hidden()) {
      now().changed.withheld_events += count;
      out().entry(supplement_tag::records, first, size_t{count} * slot_bytes);
    } else {
      if (out().active() != section::cells) out().skip_spans(count);
      out().entry(supplement_tag::short_spans, &count, sizeof count);
    }
    return last;
  }

  FLATRING_DETAIL_INLINE void write_short_span(const short_span& record) noexcept {
    const bool numbered = (record.identity & short_delegate_form) != 0;
    const uint32_t identity = numbered ? record.identity >> 2 : name(record.identity);
    now().context.time = extend_time(now().context.time, record.end ^ stamp_mask);
    if (is_hidden()) return;
    auto& span = out().template draft<profile_event>();
    span.identity = identity;
    span.instruction = record.instruction;
    span.chain = now().context.chain;
    span.end = now().context.time;
    span.start = short_start(span.end, record.start ^ stamp_mask);
    out().event(layout_of::holder, numbered ? layout_of::numbered_delegate : layout_of::named_span);
  }

  // One that has a head.
  FLATRING_DETAIL_INLINE void write_record(const slot* record, const slot* end) noexcept {
    const uint32_t head = record->words[0];
    const record_kind kind = kind_of(head);
    const auto write_name = [this](name_ref used) { name(used); };
    for_each_name_behind_head(record, slots_of(head), write_name);
    if (kind == record_kind::run) {
      this->close_run(false);
      now().run.began = true;
    }
    follow_record(now().context, record, stamp_mask);
    const size_t events_before = out().run_events();
    if (kind == record_kind::value) {
      this->write_value(record, end, is_hidden());
    } else if (is_long_span(head)) {
      if (!is_hidden() && write_long_span(*at_offset<long_span>(record))) {
        return out().entry(supplement_tag::long_span, record, sizeof head);
      }
    } else if (!mends()) {
      this->write_only_if_exact(record);
    }
    if (out().run_events() != events_before) {
      out().entry(supplement_tag::stand_in, nullptr, 0);
    } else if ((head & head_event) != 0) {
      ++now().changed.withheld_events;
    }
    out().entry(supplement_tag::records, record, size_t{slots_of(head)} * slot_bytes);
  }

  FLATRING_DETAIL_INLINE static bool is_long_span(uint32_t head) noexcept {
    const record_kind kind = kind_of(head);
    if (kind == record_kind::region) return (extra_of(head) & region_is_instant) == 0;
    return kind == record_kind::long_span || kind == record_kind::delegate_span ||
           kind == record_kind::dispatch || kind == record_kind::copy;
  }

  // Returns true if the tables hold all of the record.
  FLATRING_DETAIL_INLINE bool write_long_span(const long_span& record) noexcept {
    auto& span = out().template draft<profile_event>();
    copy_slots(&span, &record, sizeof record / slot_bytes);
    const uint32_t extra = extra_of(record.head);
    unsigned shape = layout_of::named_span;
    if (kind_of(record.head) == record_kind::delegate_span) {
      shape =
          (extra & named_delegate) != 0 ? layout_of::named_delegate : layout_of::numbered_delegate;
    }
    if (shape != layout_of::numbered_delegate) span.identity = name(record.identity);
    if (Config::max_metadata_bytes != 0 && extra >> metadata_shift != 0) {
      span.metadata = out().name_entry(unreferenced, &record + 1, extra >> metadata_shift);
      shape += layout_of::numbered_delegate_with_metadata - layout_of::numbered_delegate;
    }
    const bool backwards = span.end < span.start && mends();
    if (backwards) span.end = span.start;
    out().event(layout_of::holder, shape);
    return !backwards && kind_of(record.head) <= record_kind::delegate_span;
  }

  // The Inspector fails on an allocation, and has no use for allocators.
  static void write_allocation(table_writer& tables, const slot* record) noexcept {
    auto& self = static_cast<transcriber&>(tables);
    const record_kind kind = kind_of(record->words[0]);
    const uint32_t id = extra_of(record->words[0]);
    if (kind == record_kind::allocator && id == self.out().run_allocators() + 1) {
      self.out().allocator(self.name(at_offset<allocation_record>(record)->allocator_name));
    } else if (kind == record_kind::allocation) {
      self.out().allocation(static_cast<int32_t>(id), at_offset<allocation_record>(record)->size);
    } else if (kind == record_kind::memory) {
      const auto& block = *at_offset<memory_record>(record);
      if ((block.flags & memory_record::is_free) == 0)
        self.out().allocation(static_cast<int32_t>(id), block.size);
    }
  }
};

}  // namespace flatring::detail::etdump
