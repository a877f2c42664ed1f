// SPDX-License-Identifier: MIT
//
// Walks a snapshot's pages and describes them as an ETDump. Start reading the folder here.
//
// The encoder has no buffer, so the snapshot is walked once to measure the dump and once more for
// each section (sections.hpp). Every walk describes the same dump, and one section of it leaves.
//
// A span goes to ETDump's tables. Every other record goes to the supplement as it is, whatever its
// kind, and also to the tables if write_tables() knows a form for it. So a new kind of record needs
// no code in this folder; format/walk.hpp says which of its words are names.
#pragma once

#include "allocations.hpp"
#include "dump_state.hpp"
#include "runs.hpp"
#include "spans.hpp"
#include "tracer_entries.hpp"
#include "values.hpp"

namespace flatring::detail::etdump {

template <class Config>
class transcriber {
 public:
  FLATRING_DETAIL_INLINE transcriber(const snapshot_view& held, bool exact) noexcept
      : dump_(held, exact ? write_allocation<Config> : nullptr) {}

  // Call this first. The sizes and the changes are known after it.
  FLATRING_DETAIL_INLINE void measure() noexcept {
    dump_.out().reset();
    pass(dump_encoder::measuring, nullptr);
  }

  FLATRING_DETAIL_INLINE size_t dump_bytes() const noexcept {
    return etdump::dump_bytes(dump_.tables.out());
  }
  FLATRING_DETAIL_INLINE size_t tensor_bytes() const noexcept {
    return etdump::tensor_bytes(dump_.tables.out());
  }
  FLATRING_DETAIL_INLINE const changes& changed() const noexcept { return dump_.now.changed; }

  // Writes one section. Returns false if the sink failed.
  FLATRING_DETAIL_OUTLINE bool pass(unsigned part, const flatbuffer::sink* output) noexcept {
    const auto describe = [this]() __attribute__((always_inline)) {
      if (dump_.out().active() != section::head) write_snapshot();
      dump_.tables.end_dump();
    };
    return dump_.out().pass(part, output, describe);
  }

 private:
  FLATRING_DETAIL_INLINE void write_snapshot() noexcept {
    progress& now = dump_.now;
    zero_words(&now, sizeof now);
    now.context.first_event = dump_.view.first_event;
    dump_.names.clear();
    dump_.tables.begin_dump();
    write_tracer_entries(dump_);
    uint32_t offset = dump_.view.first_page;
    for (uint32_t left = dump_.view.pages; left != 0; --left) {
      write_page(dump_.view.page(offset));
      offset = dump_.view.page_after(offset);
    }
    if (dump_.logs(kinds::runs) && now.next_event() != dump_.view.end_event)
      now.run.is_partial = true;
    close_run(dump_, /*needs_a_row=*/!dump_.logs(kinds::runs) || !now.any_events);
  }

  FLATRING_DETAIL_INLINE void write_page(const page_header& page) noexcept {
    enter_page(page);
    supplement::write(dump_.out(), supplement_tag::page, &page, sizeof page);
    const slot* at = at_offset<slot>(&page + 1);
    for (const slot* const end = at + page.slots; at != end;) {
      if (is_short(at->words[0])) {
        at = write_short_spans(dump_, at, end);
        continue;
      }
      const slot* const next = at + record_slots(at, end);
      if (next == at) return;  // the record is malformed
      write_record(at, next);
      at = next;
    }
  }

  // Takes the context from a page's header, and notices what was lost before that page.
  FLATRING_DETAIL_INLINE void enter_page(const page_header& page) noexcept {
    progress& now = dump_.now;
    if constexpr (has_any(Config::kinds, kinds::runs)) {
      if (page.first_event != now.next_event()) now.run.is_partial = true;
      if (page.run != now.context.run) {  // a run began, and its record was lost
        close_run(dump_, /*needs_a_row=*/false);
        now.run.is_partial = true;
      }
    }
    const uint64_t time = page_time(page.time, now.context.time);
    copy_slots(&now.context, &page, sizeof page / slot_bytes);
    now.context.time = time;
  }

  // Writes a record that has a head, which is any but a one-slot span.
  FLATRING_DETAIL_INLINE void write_record(const slot* record, const slot* end) noexcept {
    const uint32_t head = record->words[0];
    const auto write_name = [this](name_ref name) { dump_.name(name); };
    for_each_name_behind_head<Config::kinds>(record, slots_of(head), write_name);
    if (dump_.logs(kinds::runs) && begins_run(head)) {
      close_run(dump_, /*needs_a_row=*/false);
      dump_.now.run.began = true;
    }
    follow_record<Config::kinds>(dump_.now.context, record, stamp_mask<Config>);

    const size_t events_before = dump_.tables.run_events();
    if (write_tables(record, end)) {
      return supplement::write(dump_.out(), supplement_tag::long_span, record, sizeof head);
    }
    if (dump_.tables.run_events() != events_before) {
      supplement::mark_stand_in(dump_.out());
    } else if ((head & head_event) != 0) {
      ++dump_.now.changed.withheld_events;
    }
    supplement::write(dump_.out(), supplement_tag::records, record,
                      size_t{slots_of(head)} * slot_bytes);
  }

  // Writes the tables that ETDump has for a record, if any. Nothing else calls the code of these
  // kinds. Returns true for a span whose table holds all of it but its head.
  FLATRING_DETAIL_INLINE bool write_tables(const slot* record, const slot* end) noexcept {
    const uint32_t head = record->words[0];
    if (dump_.logs(value_kinds) && kind_of(head) == record_kind::value) {
      write_value(dump_, record, end);
    } else if (shows_as_span<Config::kinds>(head)) {
      return !dump_.hides_events() && write_long_span(dump_, *at_offset<long_span>(record));
    } else if (dump_.logs(kinds::allocations | kinds::tasks) && dump_.write_exact_only != nullptr) {
      dump_.write_exact_only(dump_, record);
    }
    return false;
  }

  dump_state<Config> dump_;
};

}  // namespace flatring::detail::etdump
