// SPDX-License-Identifier: MIT
//
// Counts spans in the table of statistics. Each is counted whole or not at all, as seen from any
// instruction: see statistics_undo.
//
// Context: fold() alone, with interrupts on.
#pragma once

#include "../../format/task_records.hpp"
#include "../recording/layout.hpp"

namespace flatring::detail {

template <class Config>
class span_table {
  using sizes = layout<Config>;
  using port = typename sizes::port;
  using region = typename sizes::statistics;
  using bucket = typename region::bucket;

 public:
  static constexpr uint32_t stamp_mask = port::stamps_count_down ? UINT32_MAX : 0;

  // A short span, or an interrupt that leaves the task as it is.
  static constexpr bool is_plain_span(uint32_t first_word) noexcept {
    return is_short(first_word) || first_word << 16 == one_slot_event(record_kind::interrupt) << 16;
  }

  static constexpr uint32_t duration_of(const slot& span) noexcept {
    return port::stamps_count_down ? span.words[2] - span.words[3] : span.words[3] - span.words[2];
  }

  // The usual case: plain spans that lie within the range that their entry has seen so far.
  // Returns the first record that is anything else.
  FLATRING_DETAIL_OUTLINE static const slot* add_usual(tracer_state& state, const slot* at,
                                                       const slot* end) noexcept {
    statistics_state& table = *in_register(&region::table(state));
    statistics_undo& undo = table.undo;
    [[maybe_unused]] bucket* const buckets = in_register(index(state));
    [[maybe_unused]] const uint32_t tag = region::cursor(state).tag;
    if (at == end) return at;
    do {
      uint32_t identity = at->words[0];
      uint32_t instruction = at->words[1];
      if (!is_short(identity)) {
        if (!is_plain_span(identity)) break;
        identity = instruction;
        instruction = UINT32_MAX;
      }
      const uint32_t event = table.next_event;
      if constexpr (region::capacity != 0) {
        uint32_t place = 0;
        statistics_entry* const entry = find(buckets, identity, instruction, tag, place);
        if (entry == nullptr) break;
        const uint32_t duration = duration_of(*at);
        if (duration < static_cast<uint32_t>(entry->min)) break;
        if (duration > static_cast<uint32_t>(entry->max)) break;
        uint32_t* const count = in_register(
            &entry->counts[(short_tick_code(duration) >> entry->shift) % histogram_buckets]);
        const uint32_t before = *count;
        if (before == UINT32_MAX) break;
        const uint64_t total = entry->total;
        undo.address = static_cast<uint32_t>(address_of(count));
        undo.count = before;
        undo.total = total;
        arm(undo, event);
        *count = before + 1;
        entry->total = total + duration;
        port::publish(entry, sizeof *entry);
      }
      complete(table, event + 1);
    } while (++at != end);
    return at;
  }

  // Any span. The caller completes the change.
  FLATRING_DETAIL_OUTLINE static void add(tracer_state& state, uint32_t identity,
                                          uint32_t instruction, uint32_t tag,
                                          uint64_t duration) noexcept {
    statistics_state& table = region::table(state);
    if (duration >> 32 != 0) tag |= statistics_entry::is_long;
    for (;;) {
      uint32_t place = 0;
      statistics_entry* entry = find(index(state), identity, instruction, tag, place);
      if (entry == nullptr) {
        if (table.used == region::capacity) return add_loss(table, table.losses.unplaced, 1);
        entry = entry_of(index(state), table.used + 1);
        entry->identity = identity;
        entry->instruction = static_cast<int32_t>(instruction);
        entry->tag = tag;
        entry->min = UINT64_MAX;
        port::publish(entry, sizeof *entry);
        index(state)[place].number = static_cast<decltype(index(state)->number)>(++table.used);
        port::publish(&table.used, sizeof table.used);
      }
      save(table, entry, sizeof *entry);
      const bool added = add_duration(*entry, table.undo.saved, duration);
      if (!added) entry->tag |= statistics_entry::retired;
      port::publish(entry, sizeof *entry);
      if (added) return;
    }
  }

  // The caller completes the change.
  static void add_loss(statistics_state& table, uint64_t& counter, uint32_t amount) noexcept {
    save(table, &table.losses, sizeof table.losses);
    counter += amount;
    port::publish(&table.losses, sizeof table.losses);
  }

  FLATRING_DETAIL_INLINE static void complete(statistics_state& table,
                                              uint32_t next_event) noexcept {
    table.next_event = next_event;
    port::publish(&table.next_event, sizeof table.next_event);
  }

 private:
  // The compiler would otherwise work out each address anew from the start of the tracer's memory.
  template <class T>
  FLATRING_DETAIL_INLINE static T* in_register(T* pointer) noexcept {
    __asm__("" : "+r"(pointer));
    return pointer;
  }

  FLATRING_DETAIL_INLINE static bucket* index(tracer_state& state) noexcept {
    return at_offset<bucket>(&state, region::index_at);
  }

  // By its number from 1. The entries follow the index.
  FLATRING_DETAIL_INLINE static statistics_entry* entry_of(bucket* buckets,
                                                           uint32_t number) noexcept {
    return in_register(at_offset<statistics_entry>(buckets, region::index_bytes) + (number - 1));
  }

  // Where there is no such entry, `place` is the empty bucket for it.
  FLATRING_DETAIL_INLINE static statistics_entry* find(bucket* buckets, uint32_t identity,
                                                       uint32_t instruction, uint32_t tag,
                                                       uint32_t& place) noexcept {
    const uint32_t mixed = identity + instruction * hash_multiplier;
    place = (mixed ^ mixed >> 15) * hash_multiplier >> (32 - __builtin_ctz(region::buckets));
    for (;; place = (place + 1) % region::buckets) {
      const uint32_t number = buckets[place].number;
      if (number == 0) return nullptr;
      statistics_entry* const entry = entry_of(buckets, number);
      if (__builtin_expect(entry->identity == identity &&
                               entry->instruction == static_cast<int32_t>(instruction) &&
                               entry->tag == tag,
                           1)) {
        return entry;
      }
    }
  }

  FLATRING_DETAIL_INLINE static void arm(statistics_undo& undo, uint32_t event) noexcept {
    port::publish(&undo, offsetof(statistics_undo, saved));
    undo.event = event;
    port::publish(&undo.event, sizeof undo.event);
  }

  FLATRING_DETAIL_OUTLINE static void save(statistics_state& table, const void* part,
                                           uint32_t bytes) noexcept {
    statistics_undo& undo = table.undo;
    arm(undo, table.next_event - 1);  // an earlier try for the same event changed no figure
    copy_bytes(&undo.saved, part, bytes);
    port::publish(&undo.saved, bytes);
    undo.address = static_cast<uint32_t>(address_of(part)) | statistics_undo::from_saved;
    arm(undo, table.next_event);
  }
};

}  // namespace flatring::detail
