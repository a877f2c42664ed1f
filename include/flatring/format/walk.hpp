// SPDX-License-Identifier: MIT
//
// Steps through records: their sizes, the context and time that they imply, the names they use.
//
// Memory is 8-byte aligned. Nothing here reads past the end that it is given, whatever it finds.
// `Kinds` is that of the config which stored the records, and leaves out the code for any others.
#pragma once

#include "catalog.hpp"
#include "kinds.hpp"
#include "records.hpp"
#include "system_records.hpp"
#include "task_records.hpp"

namespace flatring::detail {

// The slots that the record at `at` fills, or 0 where it is malformed or runs past `end`.
FLATRING_DETAIL_INLINE uint32_t record_slots(const slot* at, const slot* end) noexcept {
  if (is_short(at->words[0])) return 1;
  const uint32_t slots = slots_of(at->words[0]);
  return slots <= static_cast<size_t>(end - at) ? slots : 0;
}

// The first time at or after `time` whose low half is `count`.
constexpr uint64_t extend_time(uint64_t time, uint32_t count) noexcept {
  return time + static_cast<uint32_t>(count - static_cast<uint32_t>(time));
}

// When a short span began. One that began before time 0 is cut there.
constexpr uint64_t short_start(uint64_t end, uint32_t start_count) noexcept {
  const uint32_t duration = static_cast<uint32_t>(end) - start_count;
  return duration <= end ? end - duration : 0;
}

// A page's time, given the last time of the page before. They differ by whole wraps only where
// the firmware did not call tick(), and the records saw a wrap that the tracer missed.
constexpr uint64_t page_time(uint64_t stated, uint64_t last_time) noexcept {
  return stated >= last_time ? stated : extend_time(last_time, static_cast<uint32_t>(stated));
}

constexpr bool begins_run(uint32_t head) noexcept {
  return kind_of(head) == record_kind::timed_run || kind_of(head) == record_kind::run;
}

// Applies a record to `context`, which starts as its page's header. Afterwards context.time is the
// record's own, if it has a stamp. `stamp_mask` is all ones where stamps count down, else 0.
template <uint32_t Kinds = kinds::all>
FLATRING_DETAIL_INLINE void follow_record(page_header& context, const slot* record,
                                          uint32_t stamp_mask) noexcept {
  const uint32_t head = record->words[0];
  if (is_short(head) || (head & head_stamped) != 0) {
    context.time = extend_time(context.time, record->words[3] ^ stamp_mask);
  }
  if (is_short(head)) return;
  const record_kind kind = kind_of(head);
  constexpr bool has_tasks = has_any(Kinds, kinds::tasks);
  if (has_any(Kinds, kinds::runs) && begins_run(head)) {
    const auto& run = *at_offset<timed_run_record>(record);
    context.run = run.run;
    context.run_name = run.name;
    context.bundled_input = kind == record_kind::run ? at_offset<run_record>(record)->bundled_input
                            : slots_of(head) > 1     ? run.bundled_input
                                                     : static_cast<int32_t>(extra_of(head)) - 1;
  } else if (has_tasks && kind == record_kind::context) {
    const auto& change = *at_offset<context_record>(record);
    context.chain = static_cast<int16_t>(change.chain);
    context.task = static_cast<uint16_t>(change.task);
  } else if (kind == record_kind::time) {
    context.time = page_time(at_offset<time_record>(record)->time, context.time);
  } else if (has_tasks && kind == record_kind::interrupt_return) {
    context.task = static_cast<uint16_t>(extra_of(head));
  } else if (has_tasks && kind == record_kind::task_switch &&
             (extra_of(head) & switch_in_handler) == 0) {
    context.task = static_cast<uint16_t>(at_offset<task_switch_record>(record)->to);
  }
}

// True for the kinds whose second word is a name, or a delegate's id.
constexpr bool has_second_word_named(record_kind kind) noexcept {
  constexpr auto bit = [](record_kind one) { return uint32_t{1} << static_cast<unsigned>(one); };
  constexpr uint32_t named =
      bit(record_kind::allocator) | bit(record_kind::allocation) | bit(record_kind::long_span) |
      bit(record_kind::delegate_span) | bit(record_kind::open_span) | bit(record_kind::instant) |
      bit(record_kind::region) | bit(record_kind::dispatch) | bit(record_kind::copy) |
      bit(record_kind::memory) | bit(record_kind::counter) | bit(record_kind::interrupt) |
      bit(record_kind::interrupt_return) | bit(record_kind::task_state) | bit(record_kind::fault);
  return static_cast<unsigned>(kind) < 32 && (named >> static_cast<unsigned>(kind) & 1) != 0;
}

// Calls visit(name_ref) for each name in a record that has a head and fills `slots`.
template <uint32_t Kinds = kinds::all, class Visit>
void for_each_name_behind_head(const slot* record, uint32_t slots, Visit& visit) noexcept {
  const record_kind kind = kind_of(record->words[0]);
  const uint32_t extra = extra_of(record->words[0]);
  if (has_any(Kinds, kinds::runs) && begins_run(record->words[0])) return visit(record->words[2]);
  if (has_any(Kinds, value_kinds) && kind == record_kind::value) {
    if ((extra & value_named_delegate) != 0) visit(record->words[2]);
    return;
  }
  if (!has_second_word_named(kind)) return;
  const bool is_delegate_span = kind == record_kind::delegate_span ||
                                (kind == record_kind::open_span && (extra & is_delegate) != 0);
  if (!has_any(Kinds, kinds::delegate_spans | kinds::long_spans) || !is_delegate_span ||
      (extra & named_delegate) != 0) {
    visit(record->words[1]);
  }
  if constexpr (!has_any(Kinds, kinds::system)) return;

  uint32_t first_named_value = slots;
  if (kind == record_kind::region) {
    first_named_value = sizeof(region_record) / slot_bytes;
    if (slots >= first_named_value) visit(at_offset<region_record>(record)->category);
  } else if (kind == record_kind::dispatch) {
    first_named_value = sizeof(dispatch_record) / slot_bytes;
  } else if (kind == record_kind::counter) {
    first_named_value = 1;
  }
  for (uint32_t index = first_named_value; index < slots; ++index) {
    const auto& item = *at_offset<named_value>(record + index);
    visit(item.name);
    if (item.type == static_cast<uint32_t>(value_type::text)) {
      visit(static_cast<name_ref>(item.bits));
    }
  }
}

// Calls visit(name_ref) for each name in the records from `at` to `end`, no_name included.
template <uint32_t Kinds = kinds::all, class Visit>
FLATRING_DETAIL_INLINE void for_each_name(const slot* at, const slot* end, Visit visit) noexcept {
  while (at != end) {
    const uint32_t first_word = at->words[0];
    if ((first_word & short_delegate_form) == 0) {
      visit(first_word);  // a short span, whose first word is its name
      ++at;
      continue;
    }
    const uint32_t slots = record_slots(at, end);
    if (slots == 0) return;
    if (!is_short(first_word)) for_each_name_behind_head<Kinds>(at, slots, visit);
    at += slots;
  }
}

// The same for the entries of the ledger.
template <class Visit>
void for_each_name_in_ledger(const void* ledger, uint32_t bytes, Visit visit) noexcept {
  for (uint32_t offset = 0; offset + ledger_entry_bytes <= bytes; offset += ledger_entry_bytes) {
    const slot* const entry = at_offset<slot>(ledger, offset);
    if (!is_short(entry->words[0])) for_each_name_behind_head(entry, 1, visit);
  }
}

// Calls visit(offset, head, payload) for each whole entry of a word-aligned catalog.
template <class Visit>
void for_each_entry(const void* catalog, uint32_t used, Visit visit) noexcept {
  for (uint32_t offset = 0; used - offset >= sizeof(entry_head);) {
    const entry_head& stored = *at_offset<entry_head>(catalog, offset);
    const entry_head head = {stored.kind, stored.bytes};  // copied whole, it would call memcpy
    if (entry_bytes(head.bytes) > used - offset) return;
    visit(offset, head, at_offset<uint8_t>(catalog, offset + sizeof(entry_head)));
    offset += entry_bytes(head.bytes);
  }
}

// Calls visit(name_ref) for each name in the catalog's descriptions.
template <class Visit>
void for_each_described_name(const void* catalog, uint32_t used, Visit visit) noexcept {
  for_each_entry(catalog, used, [&](uint32_t, entry_head head, const void* payload) {
    if (head.kind != entry_kind::description || head.bytes < sizeof(description)) return;
    visit(load_word(payload, offsetof(description, name)));
    visit(load_word(payload, offsetof(description, unit)));
  });
}

}  // namespace flatring::detail
