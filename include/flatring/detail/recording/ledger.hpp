// SPDX-License-Identifier: MIT
//
// Writes the ledger: the records beside the ring that events never overwrite. It has three parts,
// for open spans, the latest clock changes and the latest sync marks.
#pragma once

#include "catalog_writer.hpp"

namespace flatring::detail {

// Locked. The head goes last, so that an entry is either whole or empty.
template <class Recorder, class Record>
void fill_entry(slot* entry, const Record& record) noexcept {
  static_assert(sizeof record <= ledger_entry_bytes);
  entry->words[0] = 0;
  Recorder::port::publish(entry, sizeof record.head);
  for (size_t index = 1; index != sizeof record / 4; ++index) {
    store_word_once(entry, 4 * index, load_word(&record, 4 * index));
  }
  Recorder::port::publish(entry, sizeof record);
  entry->words[0] = record.head;
  Recorder::port::publish(entry, sizeof record.head);
}

template <class Recorder>
FLATRING_DETAIL_INLINE open_span_record& open_span_at(tracer_state& state,
                                                      uint32_t index) noexcept {
  return *at_offset<open_span_record>(&state,
                                      Recorder::sizes::open_spans_at + index * ledger_entry_bytes);
}

// A span knows its entry by a number that counts from 1, so that 0 can stand for none.
template <class Recorder>
FLATRING_DETAIL_INLINE open_span_record& tracked_entry(tracer_state& state,
                                                       uint32_t tracked) noexcept {
  constexpr uint32_t before_first = Recorder::sizes::open_spans_at - ledger_entry_bytes;
  return *at_offset<open_span_record>(at_offset<uint8_t>(&state, before_first),
                                      size_t{tracked} * ledger_entry_bytes);
}

// Locked, and attached. The task that an event would now belong to.
template <class Recorder>
FLATRING_DETAIL_INLINE uint32_t current_task(const Recorder& recorder) noexcept {
  const bool is_unannounced =
      recorder.handlers.innermost != 0 && recorder.window != &recorder.state()->events.window;
  return is_unannounced ? recorder.handlers.innermost : recorder.state()->next.task;
}

// Locked. Fills an entry that is free, and returns its number.
template <class Recorder>
FLATRING_DETAIL_INLINE uint8_t fill_open_span(tracer_state& state, uint32_t tracked,
                                              uint32_t identity, int32_t instruction,
                                              uint32_t flags, uint64_t start,
                                              uint32_t chain_and_task) noexcept {
  open_span_record& entry = tracked_entry<Recorder>(state, tracked);
  entry.identity = identity;
  entry.instruction = instruction;
  store_word(&entry, offsetof(open_span_record, chain), chain_and_task);
  entry.start = start;
  entry.run = state.next.run;
  Recorder::port::publish(&entry, sizeof entry);
  entry.head = make_head(record_kind::open_span, 0, sizeof entry, flags);
  Recorder::port::publish(&entry, sizeof entry.head);
  state.checksum = 0;  // an NMI may have frozen the trace meanwhile
  state.next_open_span = static_cast<uint8_t>(tracked + 1);
  return static_cast<uint8_t>(tracked);
}

// Returns the entry's number, or 0 where the span is not tracked.
// The record at the span's end will have the same `start`, which lets a reader match the two.
template <class Recorder>
FLATRING_DETAIL_OUTLINE uint8_t track_open_span(Recorder& recorder, uint32_t identity,
                                                int32_t instruction, uint32_t flags,
                                                uint64_t start) noexcept {
  if constexpr (enabled) {
    for (uint32_t index = 0; index != Recorder::config::max_open_spans; ++index) {
      const typename Recorder::scoped_lock lock;
      if (!recorder.recording()) return 0;
      tracer_state& state = *recorder.state();
      if (open_span_at<Recorder>(state, index).head != 0) continue;
      const uint32_t chain = static_cast<uint16_t>(state.next.chain);
      return fill_open_span<Recorder>(state, index + 1, identity, instruction, flags, start,
                                      chain | current_task(recorder) << 16);
    }
    recorder.refuse(status::open_spans_full);
  }
  return 0;
}

// Locked. The hot path of the same: spans mostly nest, so the entry after the last is free.
template <class Recorder>
FLATRING_DETAIL_INLINE uint8_t try_track_open_span(Recorder& recorder, uint32_t identity,
                                                   int32_t instruction, uint32_t flags,
                                                   uint64_t start) noexcept {
  // With a limit, the tracer is recording, and any handler is announced.
  if (__builtin_expect(recorder.window->limit == nullptr, 0)) return 0;
  tracer_state& state = recorder.state_of(*recorder.window);
  const uint32_t tracked = state.next_open_span;
  if (__builtin_expect(tracked - 1 >= Recorder::config::max_open_spans, 0)) return 0;
  if (__builtin_expect(tracked_entry<Recorder>(state, tracked).head != 0, 0)) return 0;
  return fill_open_span<Recorder>(state, tracked, identity, instruction, flags, start,
                                  load_word(&state.next, offsetof(page_header, chain)));
}

// Clears the entry of a span that has ended. A frozen trace must still show the span as open, so
// there the entry is only marked, and resume() clears it.
template <class Recorder>
FLATRING_DETAIL_OUTLINE void forget_open_span(Recorder& recorder, uint32_t tracked) noexcept {
  const typename Recorder::scoped_lock lock;
  if (tracked == 0 || recorder.state() == nullptr) return;
  open_span_record& entry = tracked_entry<Recorder>(*recorder.state(), tracked);
  if (recorder.recording()) {
    entry.head = 0;
    recorder.state()->checksum = 0;
    recorder.state()->next_open_span = static_cast<uint8_t>(tracked);
  } else {
    entry.ended_while_frozen = 1;
  }
  Recorder::port::publish(&entry, sizeof entry);
}

// Locked. Keeps `record` in one part of the ledger, in place of the oldest entry there.
template <class Recorder, class Record>
void keep_latest(tracer_state& state, uint32_t part_at, size_t entries, uint16_t& next,
                 const Record& record) noexcept {
  fill_entry<Recorder>(at_offset<slot>(&state, part_at + next * ledger_entry_bytes), record);
  next = static_cast<uint16_t>(next + 1U == entries ? 0 : next + 1);
  state.checksum = 0;
}

// `hz` of 0 keeps the rate.
template <class Recorder>
FLATRING_DETAIL_OUTLINE status record_clock_change(Recorder& recorder, uint64_t hz,
                                                   uint64_t sleep_ns) noexcept {
  using config = typename Recorder::config;
  static_assert(config::max_clock_changes != 0,
                "flatring: set max_clock_changes to use change_clock() or log_sleep()");
  clock_change_record record;
  record.head = make_head(record_kind::clock_change, 0, sizeof record);
  record.sleep_ns = sleep_ns;
  record.reserved = 0;
  {
    const typename Recorder::scoped_lock lock;
    tracer_state* const state = recorder.state();
    if (state == nullptr) return recorder.outcome(false);
    // Sleeps must not push out of the ledger what a frozen trace still needs. Counted as a lost
    // event, this one becomes a gap after resume(), so no span across it seems too short.
    if (hz == 0 && !recorder.recording()) {
      recorder.count(status::frozen);
      return status::frozen;
    }
    state->checksum = 0;
    record.number = state->clock_changes++;
    record.time = recorder.read_clock();
    record.hz_before = state->clock_hz;
    record.hz_after = hz != 0 ? hz : state->clock_hz;
    keep_latest<Recorder>(*state, Recorder::sizes::clock_changes_at, config::max_clock_changes,
                          state->next_clock_entry, record);
    state->clock_hz = record.hz_after;
    recorder.publish_header();
  }
  return recorder.append(&record);
}

template <class Recorder>
FLATRING_DETAIL_OUTLINE status record_sync(Recorder& recorder, uint32_t flags, uint32_t id,
                                           uint64_t time, uint64_t agent_time) noexcept {
  using config = typename Recorder::config;
  static_assert(config::max_sync_marks != 0,
                "flatring: set max_sync_marks to use sync_cores() or sync_agent()");
  sync_record record = {
      make_head(record_kind::sync, 0, sizeof record, flags), 0, time, agent_time, id, 0};
  {
    const typename Recorder::scoped_lock lock;
    if (!recorder.recording()) return recorder.outcome(false);
    tracer_state& state = *recorder.state();
    record.number = state.sync_marks++;
    keep_latest<Recorder>(state, Recorder::sizes::sync_marks_at, config::max_sync_marks,
                          state.next_sync_entry, record);
  }
  return recorder.append(&record);
}

}  // namespace flatring::detail
