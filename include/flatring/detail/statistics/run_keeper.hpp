// SPDX-License-Identifier: MIT
//
// Keeps the records of the longest run. Each run is copied, as it is folded, to the buffer that
// does not hold the longest so far, and one store makes it the longest. So a run may be larger
// than the ring, and there is always a whole one to read.
//
// A run lasts from begin_run() to the end of the last span of the task that began it.
// Context: fold() alone, with interrupts on.
#pragma once

#include "../../format/walk.hpp"
#include "../recording/layout.hpp"

namespace flatring::detail {

template <class Config>
class run_keeper {
  using sizes = layout<Config>;
  using port = typename sizes::port;
  using region = typename sizes::statistics;

 public:
  // The cursor has just passed the run's record, which the caller appends next.
  static void begin(tracer_state& state) noexcept {
    fold_cursor& now = region::cursor(state);
    const statistics_state& table = region::table(state);
    now.buffer = table.kept == 1 ? 2 : 1;
    now.run_start = now.context.time;
    now.run_length = 0;
    now.task = now.context.task;
    now.stored = now.needed = sizeof(kept_run_head);
    kept_run_head& head = buffer(state);
    copy_slot_pair(&head.context, &now.context);
    head.context.first_event = table.next_event;
    const bool is_known = (now.tag & statistics_entry::mixed_ticks) == 0;
    head.hz = is_known ? table.rates[now.tag >> statistics_entry::rate_shift] : 0;
  }

  // Call it before the cursor takes over a page's header, which may state what no record did.
  static void enter_page(tracer_state& state, const page_header& page, bool follows) noexcept {
    fold_cursor& now = region::cursor(state);
    if (page.run != now.context.run) now.buffer = 0;
    if (!follows) now.needed = kept_run_head::lost_events;
    if (page.task != now.context.task || page.chain != now.context.chain) {
      const context_record change = {context_head, page.chain, page.task, 0};
      append(state, &change, 1);
    }
    if (page.time > now.context.time && (page.time - now.context.time) >> 30 != 0) {
      const time_record mark = {make_head(record_kind::time, 0, sizeof mark), 0, page.time};
      append(state, &mark, 1);
    }
  }

  FLATRING_DETAIL_OUTLINE static void append(tracer_state& state, const void* records,
                                             uint32_t slots) noexcept {
    fold_cursor& now = region::cursor(state);
    if (now.buffer == 0) return;
    const uint32_t bytes = slots * slot_bytes;
    if (now.stored == now.needed && bytes <= region::run_bytes - now.stored) {
      copy_slots(at_offset<slot>(&buffer(state), now.stored), records, slots);
      now.stored += bytes;
    }
    if (now.needed < INT32_MAX) now.needed += bytes;
  }

  // The record that was appended last is a span of the run's task, which ended at `time`.
  FLATRING_DETAIL_OUTLINE static void extend(tracer_state& state, uint64_t time) noexcept {
    fold_cursor& now = region::cursor(state);
    if (now.buffer == 0 || time < now.run_start + now.run_length) return;
    now.run_length = time - now.run_start;
    statistics_state& table = region::table(state);
    if (now.run_length <= now.longest_run && table.kept != now.buffer) return;
    now.longest_run = now.run_length;
    kept_run_head& head = buffer(state);
    port::publish(&head, now.stored);
    head.bytes = now.stored;
    keep_order();
    head.needed = now.needed;
    port::publish(&head, sizeof head);
    table.kept = now.buffer;
    port::publish(&table.kept, sizeof table.kept);
  }

 private:
  FLATRING_DETAIL_INLINE static kept_run_head& buffer(tracer_state& state) noexcept {
    return *at_offset<kept_run_head>(at_offset<uint8_t>(&region::table(state)) -
                                     region::cursor(state).buffer * region::run_bytes);
  }
};

// The run that is kept, as a way out announces it. Locked.
FLATRING_DETAIL_INLINE kept_run_part describe_run(const kept_run_head& head) noexcept {
  return {head.context.run, head.bytes, head.needed, 0};
}

// Calls visit(name_ref) for each name in the first `bytes` of a buffer.
template <class Visit>
FLATRING_DETAIL_INLINE void for_each_name_in_run(const kept_run_head& head, uint32_t bytes,
                                                 Visit visit) noexcept {
  if (bytes < sizeof head) return;
  for_each_name(at_offset<slot>(&head + 1), at_offset<slot>(&head, bytes), visit);
}

}  // namespace flatring::detail
