// SPDX-License-Identifier: MIT
//
// Steps through records: their sizes, the context and time that they imply, the names they use.
//
// Memory is 8-byte aligned. Nothing here reads past the end that it is given, whatever it finds.
#pragma once

#include "catalog.hpp"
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
FLATRING_DETAIL_INLINE void follow_record(page_header& context, const slot* record,
                                          uint32_t stamp_mask) noexcept {
  const uint32_t head = record->words[0];
  if (is_short(head) || (head & head_stamped) != 0) {
    context.time = extend_time(context.time, record->words[3] ^ stamp_mask);
  }
  if (is_short(head)) return;
  const record_kind kind = kind_of(head);
  if (begins_run(head)) {
    const auto& run = *at_offset<timed_run_record>(record);
    context.run = run.run;
    context.run_name = run.name;
    context.bundled_input = kind == record_kind::run ? at_offset<run_record>(record)->bundled_input
                            : slots_of(head) > 1     ? run.bundled_input
                                                     : static_cast<int32_t>(extra_of(head)) - 1;
  } else if (kind == record_kind::context) {
    const auto& change = *at_offset<context_record>(record);
    context.chain = static_cast<int16_t>(change.chain);
    context.task = static_cast<uint16_t>(change.task);
  } else if (kind == record_kind::time) {
    context.time = page_time(at_offset<time_record>(record)->time, context.time);
  } else if (kind == record_kind::interrupt_return) {
    context.task = static_cast<uint16_t>(extra_of(head));
  } else if (kind == record_kind::task_switch && (extra_of(head) & switch_in_handler) == 0) {
    context.task = static_cast<uint16_t>(at_offset<task_switch_record>(record)->to);
  }
}

// Calls visit(name_ref) for each name in a record that has a head and fills `slots`.
template <class Visit>
void for_each_name_behind_head(const slot* record, uint32_t slots, Visit& visit) noexcept {
  const uint32_t extra = extra_of(record->words[0]);
  uint32_t first_named_value = slots;
  bool second_word_is_name = true;
  switch (kind_of(record->words[0])) {
    case record_kind::run:
    case record_kind::timed_run: return visit(record->words[2]);
    case record_kind::value:
      if ((extra & value_named_delegate) != 0) visit(record->words[2]);
      return;
    case record_kind::open_span:
      second_word_is_name = (extra & (is_delegate | named_delegate)) != is_delegate;
      break;
    case record_kind::delegate_span: second_word_is_name = (extra & named_delegate) != 0; break;
    case record_kind::region:
      first_named_value = sizeof(region_record) / slot_bytes;
      if (slots >= first_named_value) visit(at_offset<region_record>(record)->category);
      break;
    case record_kind::dispatch: first_named_value = sizeof(dispatch_record) / slot_bytes; break;
    case record_kind::counter: first_named_value = 1; break;
    case record_kind::allocator:
    case record_kind::allocation:
    case record_kind::long_span:
    case record_kind::instant:
    case record_kind::interrupt:
    case record_kind::interrupt_return:
    case record_kind::task_state:
    case record_kind::fault:
    case record_kind::copy:
    case record_kind::memory: break;
    default: return;
  }
  if (second_word_is_name) visit(record->words[1]);
  for (uint32_t index = first_named_value; index < slots; ++index) {
    const auto& item = *at_offset<named_value>(record + index);
    visit(item.name);
    if (item.type == static_cast<uint32_t>(value_type::text)) {
      visit(static_cast<name_ref>(item.bits));
    }
  }
}

// Calls visit(name_ref) for each name in the records from `at` to `end`, no_name included.
template <class Visit>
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
    if (!is_short(first_word)) for_each_name_behind_head(at, slots, visit);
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
