// SPDX-License-Identifier: MIT
//
// Walks a snapshot's pages and describes them as an ETDump, once for each pass of the encoder.
//
// A span goes to the tables. Every other record goes to the supplement as it is, and also to the
// tables where ETDump has a form for it.
#pragma once

#include "names.hpp"
#include "values.hpp"

namespace flatring::detail {

// What a dump's tables leave out or change. Its supplement has all of it.
struct etdump_changes {
  uint32_t withheld_events;  // have no table, or would make the Inspector fail
  uint32_t null_values;   // stand as None, since the Inspector could not open or would misread them
  uint32_t renamed_runs;  // have a suffix, so that the Inspector does not merge them with others
};

template <class Config>
class transcriber {
 public:
  FLATRING_DETAIL_INLINE transcriber(const snapshot_view& view, bool mend) noexcept
      : view_(view), mend_(mend) {}

  FLATRING_DETAIL_INLINE const etdump_tables& tables() const noexcept { return out_; }
  FLATRING_DETAIL_INLINE const etdump_changes& changes() const noexcept { return now_.changes; }

  FLATRING_DETAIL_INLINE void measure() noexcept {
    out_.begin_measuring();
    describe();
    out_.end_measuring();
  }

  // Writes the sections from `first` up to `last`. False if the sink failed.
  FLATRING_DETAIL_OUTLINE bool write(unsigned first, unsigned last,
                                     const flatbuffer::sink& output) noexcept {
    for (; first != last; ++first) {
      if (out_.is_empty(first)) continue;
      out_.begin_pass(first, &output);
      describe();
      if (!out_.end_pass()) return false;
    }
    return true;
  }

 private:
  // All zero at the start of each pass.
  struct progress {
    page_header context;
    uint32_t next_event;
    uint32_t span_head;  // of the spans that no entry of the supplement has counted yet
    uint32_t spans;
    bool run_began;  // its own record has been seen
    bool run_has_gap;
    bool run_has_values;
    uint32_t run_outputs;
    bool any_events;
    bool any_values;   // in an earlier run
    bool any_outputs;  // in the first run that had values
    etdump_changes changes;
  };

  FLATRING_DETAIL_OUTLINE void describe() noexcept {
    if (out_.active() == section::head) return out_.end_dump();  // needs only the measurements
    zero_words(&now_, sizeof now_);
    now_.next_event = view_.first_event;
    now_.context.bundled_input = -1;
    out_.begin_dump();
    names_.clear(out_.position(section::supplement));
    write_state();
    uint32_t offset = view_.first_page;
    for (uint32_t left = view_.pages; left != 0; --left, offset = view_.page_after(offset)) {
      write_page(view_.page(offset));
    }
    if (now_.next_event != view_.end_event) now_.run_has_gap = true;
    end_run(!now_.any_events);
    count_spans(0);
    out_.end_dump();
  }

  FLATRING_DETAIL_INLINE void write_state() noexcept {
    const flatbuffer::table counts = out_.claim(section::supplement, 3);
    counts.set(0, supplement_head(supplement_tag::counts, 2 + sizeof view_.losses / 4));
    counts.set(1, view_.first_event);
    counts.set(2, view_.end_event);
    out_.bytes(section::supplement, &view_.losses, sizeof view_.losses);
    if (view_.state == nullptr) return;
    out_.entry(supplement_tag::header, view_.state, sizeof(image_header));
    using sizes = layout<Config>;
    for (uint32_t at = sizes::open_spans_at; at != sizes::catalog_at; at += table_entry_bytes) {
      write_table_entry(at_offset<slot>(view_.state, at), at < sizes::clock_changes_at);
    }
    const void* const catalog = at_offset<uint8_t>(view_.state, sizes::catalog_at);
    static_assert(sizes::catalog_bytes / 4 <= max_supplement_entry_words,
                  "flatring: an ETDump carries 64 MiB of names at most; lower max_names");
    out_.entry(supplement_tag::catalog, catalog, view_.catalog_used);
    if constexpr (Config::max_descriptions != 0) {
      if (out_.active() == section::count) described_bytes_ = finished_bytes(catalog);
      for_each_described_name(catalog, described_bytes_, [this](name_ref ref) { name(ref); });
    }
  }

  // Up to the first entry that is still being written, and so may change between passes.
  uint32_t finished_bytes(const void* catalog) const noexcept {
    uint32_t bytes = view_.catalog_used;
    for_each_entry(catalog, bytes, [&](uint32_t offset, entry_head head, const void* /*payload*/) {
      if (head.kind == entry_kind::pending) bytes = smaller(bytes, offset);
    });
    return bytes;
  }

  // These change between passes, so each takes the same room whatever it holds.
  FLATRING_DETAIL_OUTLINE void write_table_entry(const slot* entry, bool is_open_span) noexcept {
    const flatbuffer::table copy = out_.claim(section::supplement, 1 + table_entry_bytes / 4);
    copy.set(0, supplement_head(supplement_tag::table_entry, table_entry_bytes / 4));
    {
      const typename layout<Config>::port::scoped_lock lock;
      copy_bytes(copy.words + 1, entry, table_entry_bytes);
    }
    if (Config::max_open_spans == 0 || !is_open_span) return;
    name_ref ref = no_name;
    for_each_name_in_table(copy.words + 1, table_entry_bytes, [&](name_ref used) { ref = used; });
    if (!is_literal(ref)) ref = no_name;
    constexpr uint32_t room = 127;
    const char* const text = view_.text(ref);
    const uint32_t length = bounded_length(text, room);
    const size_t end = out_.begin_name(ref, length, room) + 4 + room + 1;
    out_.bytes(section::supplement, text, length);
    while (out_.position(section::supplement) != end) out_.end_string(section::supplement);
  }

  FLATRING_DETAIL_INLINE void write_page(const page_header& page) noexcept {
    const bool gap = page.first_event != now_.next_event;
    now_.run_has_gap |= gap;
    if (page.run != now_.context.run) {
      end_run(false);
      now_.run_has_gap = gap || &page == &view_.page(view_.first_page);
    }
    now_.next_event = page.first_event + page.events;
    const uint64_t time = page_time(page.time, now_.context.time);
    copy_slots(&now_.context, &page, sizeof page / slot_bytes);
    now_.context.time = time;
    entry(supplement_tag::page, &page, sizeof page);

    const slot* at = at_offset<slot>(&page + 1);
    for (const slot* const end = at + page.slots; at != end;) {
      if (is_short(at->words[0]) && !is_hidden()) {
        write_short_span(at++);
        continue;
      }
      const uint32_t slots = record_slots(at, end);
      if (slots == 0) return;
      write_record(at, slots);
      at += slots;
    }
  }

  // Interrupts strike different runs at different places, and the Inspector merges only equal runs.
  FLATRING_DETAIL_INLINE bool is_hidden() const noexcept {
    return mend_ && now_.context.task >= first_interrupt_task;
  }

  FLATRING_DETAIL_INLINE uint32_t stamp_mask() const noexcept {
    return layout<Config>::port::stamps_count_down ? UINT32_MAX : 0;
  }

  FLATRING_DETAIL_INLINE void write_short_span(const slot* record) noexcept {
    const uint32_t first_word = record->words[0];
    const bool numbered = (first_word & short_delegate_form) != 0;
    if (now_.span_head != 0) count_spans(0);
    ++now_.spans;
    // The runs and their lists come first, and lead to no string.
    if (out_.active() < section::cells) return out_.skip_spans(1);
    const size_t key = numbered ? first_word >> 2 : name(first_word);
    if (out_.active() != section::cells) return out_.skip_spans(1);
    follow_record(now_.context, record, stamp_mask());
    const uint64_t end = now_.context.time;
    etdump_tables::set_span(
        out_.begin_span(numbered ? span_key::delegate_number : span_key::name, key, 0),
        now_.context.chain, static_cast<int32_t>(record->words[1]),
        short_start(end, record->words[2] ^ stamp_mask()), end);
  }

  FLATRING_DETAIL_OUTLINE void write_record(const slot* record, uint32_t slots) noexcept {
    const uint32_t head = record->words[0];
    const record_kind kind = is_short(head) ? record_kind{} : kind_of(head);
    if (kind == record_kind::run) {
      end_run(false);
      now_.run_began = true;
    }
    follow_record(now_.context, record, stamp_mask());
    const size_t events_before = out_.run_events();
    if (kind == record_kind::value) {
      write_value(record, slots);
    } else if (kind == record_kind::allocator) {
      if (extra_of(head) == out_.run_allocators() + 1) out_.allocator(name(record->words[1]));
    } else if (!is_hidden() && is_long_span(kind, head)) {
      if (write_long_span(*at_offset<long_span>(record), kind)) return;
    } else if (!mend_) {
      write_allocation(record, kind);
    }

    if (out_.run_events() != events_before) {
      entry(supplement_tag::stand_in, nullptr, 0);
    } else if (is_short(head) || (head & head_event) != 0) {
      ++now_.changes.withheld_events;
    }
    for_each_name(record, record + slots, [this](name_ref ref) { name(ref); });
    entry(supplement_tag::record, record, size_t{slots} * slot_bytes);
  }

  FLATRING_DETAIL_INLINE static bool is_long_span(record_kind kind, uint32_t head) noexcept {
    if (kind == record_kind::region) return (extra_of(head) & region_is_instant) == 0;
    return kind == record_kind::long_span || kind == record_kind::delegate_span ||
           kind == record_kind::dispatch || kind == record_kind::copy;
  }

  // Returns true if the tables hold all of the record.
  FLATRING_DETAIL_INLINE bool write_long_span(const long_span& span, record_kind kind) noexcept {
    span_key key = span_key::name;
    size_t metadata = 0;
    if (kind == record_kind::delegate_span) {
      const uint32_t extra = extra_of(span.head);
      key = (extra & named_delegate) != 0 ? span_key::delegate_name : span_key::delegate_number;
      if (Config::max_metadata_bytes != 0 && extra >> metadata_shift != 0) {
        metadata = out_.metadata(&span + 1, extra >> metadata_shift);
      }
    }
    const size_t identity = key == span_key::delegate_number ? span.identity : name(span.identity);
    const bool backwards = mend_ && span.end < span.start;
    etdump_tables::set_span(out_.begin_span(key, identity, metadata), span.chain, span.instruction,
                            span.start, backwards ? span.start : span.end);
    if (backwards || kind > record_kind::delegate_span) return false;
    if (span.head != now_.span_head) count_spans(span.head);
    ++now_.spans;
    return true;
  }

  FLATRING_DETAIL_INLINE void write_allocation(const slot* record, record_kind kind) noexcept {
    const auto& memory = *at_offset<memory_record>(record);
    const bool is_long =
        kind == record_kind::memory && (memory.flags & memory_record::is_free) == 0;
    if (!is_long && kind != record_kind::allocation) return;
    out_.allocation(static_cast<int32_t>(extra_of(record->words[0])),
                    is_long ? memory.size : at_offset<allocation_record>(record)->size);
  }

  FLATRING_DETAIL_INLINE void write_value(const slot* record, uint32_t slots) noexcept {
    const auto& stored = *at_offset<value_record>(record);
    const bool named = (extra_of(stored.head) & value_named_delegate) != 0;
    const value_identity identity = {now_.context.chain, stored.instruction,
                                     named ? -1 : static_cast<int32_t>(stored.delegate),
                                     named ? name(stored.delegate) : 0, 0};
    const bool shown = !is_hidden();
    const bool whole = value_transcriber<Config>::write(out_, view_, mend_, record, record + slots,
                                                        shown ? &identity : nullptr);
    if (!shown) return;
    if (!whole) ++now_.changes.null_values;
    now_.run_has_values = true;
    if ((extra_of(stored.head) & value_is_output) != 0) ++now_.run_outputs;
  }

  // `must_show` asks for a row even if there are no events.
  FLATRING_DETAIL_OUTLINE void end_run(bool must_show) noexcept {
    // The Inspector cannot print a run, or a file, that has no rows.
    if (mend_ && out_.run_events() == now_.run_outputs && (must_show || now_.run_has_values)) {
      constexpr name_ref unused = refused_name - 4;
      etdump_tables::set_span(out_.begin_span(span_key::name, write_name(unused, "(no spans)"), 0),
                              0, -1, 0, 0);
      entry(supplement_tag::stand_in, nullptr, 0);
    }
    const bool has_events = out_.run_events() != 0;
    if (has_events || now_.run_began || out_.run_allocators() != 0) {
      out_.end_run(now_.context.bundled_input);
      write_run_name(mend_ && has_events);
    }
    now_.any_events |= has_events;
    now_.run_began = now_.run_has_gap = now_.run_has_values = false;
    now_.run_outputs = 0;
  }

  // The Inspector merges runs of one name, and fails if their values or output counts differ.
  FLATRING_DETAIL_INLINE void write_run_name(bool may_rename) noexcept {
    const bool numbered = may_rename && now_.run_has_values && now_.any_values;
    const char* suffix = "";
    if (may_rename && now_.run_has_gap) {
      suffix = " (partial)";
    } else if (may_rename && !now_.run_has_values && now_.any_outputs) {
      suffix = " (no values)";
    } else if (now_.run_has_values && !now_.any_values) {
      now_.any_values = true;
      now_.any_outputs = now_.run_outputs != 0;
    }
    char digits[13];
    char* number = digits + sizeof digits;
    *--number = 0;
    if (numbered || (may_rename && now_.run_has_gap)) {
      for (uint32_t rest = now_.context.run - (now_.context.run != 0 ? 1 : 0);;) {
        *--number = static_cast<char>('0' + divide_by_ten(rest));
        if (rest == 0) break;
      }
      *--number = '#';
      *--number = ' ';
    }
    if (*suffix != 0 || *number != 0) ++now_.changes.renamed_runs;
    const char* const text = now_.context.run == 0 ? "Default" : view_.text(now_.context.run_name);
    out_.word(section::lists, text_length(text) + text_length(suffix) + text_length(number));
    write_text(out_, section::lists, text, mend_);
    write_text(out_, section::lists, suffix, false);
    write_text(out_, section::lists, number, false);
    out_.end_string(section::lists);
  }

  // Returns the remainder. Small cores have no instruction for this.
  FLATRING_DETAIL_INLINE static uint32_t divide_by_ten(uint32_t& number) noexcept {
    uint32_t remainder = 0;
    for (unsigned bit = 0; bit != 32; ++bit) {
      remainder = remainder << 1 | number >> 31;
      number <<= 1;
      if (remainder < 10) continue;
      remainder -= 10;
      ++number;
    }
    return remainder;
  }

  // Puts the spans since the last entry in the supplement, as a count. `head` is of the next ones.
  FLATRING_DETAIL_OUTLINE void count_spans(uint32_t head) noexcept {
    if (now_.spans != 0) {
      const flatbuffer::table counted = out_.claim(section::supplement, 3);
      counted.set(0, supplement_head(supplement_tag::spans, 2));
      counted.set(1, now_.span_head);
      counted.set(2, now_.spans);
    }
    now_.span_head = head;
    now_.spans = 0;
  }

  FLATRING_DETAIL_OUTLINE void entry(supplement_tag tag, const void* content,
                                     size_t size) noexcept {
    count_spans(0);
    out_.entry(tag, content, size);
  }

  // The position of the name's string.
  FLATRING_DETAIL_HOT size_t name(name_ref ref) noexcept {
    const size_t index = names_.find(ref);
    if (!names_.holds(index, ref)) names_.set(index, ref, write_name(ref, view_.text(ref)));
    return names_.position(index);
  }

  // Where the text has to be mended, a second entry gives the reader the original.
  FLATRING_DETAIL_OUTLINE size_t write_name(name_ref ref, const char* text) noexcept {
    const size_t position = out_.position(section::supplement) + 8;
    const size_t length = text_length(text);
    for (bool mend = mend_;; mend = false) {
      out_.begin_name(ref, length, length);
      const bool changed = write_text(out_, section::supplement, text, mend);
      out_.end_string(section::supplement);
      if (!changed) return position;
    }
  }

  etdump_tables out_;
  progress now_;
  const snapshot_view& view_;
  uint32_t described_bytes_;
  bool mend_;
  name_positions<24> names_;
};

}  // namespace flatring::detail
