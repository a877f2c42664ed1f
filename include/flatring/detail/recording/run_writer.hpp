// SPDX-License-Identifier: MIT
//
// Records the context that events belong to: the run, its allocators, and the chain.
#pragma once

#include "../../system.hpp"
#include "catalog_writer.hpp"

namespace flatring::detail {

template <class Recorder>
FLATRING_DETAIL_OUTLINE status record_run(Recorder& recorder, [[maybe_unused]] name_ref name,
                                          [[maybe_unused]] int32_t bundled_input) noexcept {
  if constexpr (enabled) {
    {
      const typename Recorder::scoped_lock lock;
      recorder.keep_time();
    }
    tracer_state* const state = recorder.state();
    if (state == nullptr) return recorder.outcome(false);
    const uint32_t extra = static_cast<uint32_t>(bundled_input) + 1;
    const uint32_t head =
        extra <= UINT16_MAX
            ? make_head(record_kind::timed_run, head_stamped, slot_bytes, extra)
            : make_head(record_kind::timed_run, head_stamped, sizeof(timed_run_record));
    return recorder.with_room(
        head, [&](slot * at, uint32_t stamp) __attribute__((always_inline)) {
          if (at != nullptr) {
            auto& record = *at_offset<timed_run_record>(at);
            record.head = head;
            record.run = state->next.run + 1;
            record.name = name;
            record.stamp = stamp;
            if (slots_of(head) > 1) {
              record.bundled_input = bundled_input;
              zero_words(record.reserved, sizeof record.reserved);
            }
            Recorder::paging::add_surplus(*state, slots_of(head));
            recorder.commit(state->events.window, at, slots_of(head));
          }
          // The run begins even if its record was dropped, since the next page's header states it
          // too.
          ++state->next.run;
          state->next.run_name = name;
          state->next.bundled_input = bundled_input;
          state->allocators = 0;
          state->run_start = state->events.window.cursor;
          return with_name(recorder.outcome(at != nullptr), name);
        });
  } else {
    return status::ok;
  }
}

// Locked.
template <class Recorder>
FLATRING_DETAIL_INLINE void record_context(Recorder& recorder,
                                           const page_header& context) noexcept {
  const context_record record = {context_head, context.chain, context.task, 0};
  recorder.put_state(&record);
}

template <class Recorder>
FLATRING_DETAIL_OUTLINE void record_chain(Recorder& recorder, int32_t chain) noexcept {
  const typename Recorder::scoped_lock lock;
  tracer_state* const state = recorder.state();
  if (state == nullptr || chain == state->next.chain) return;
  state->next.chain = static_cast<int16_t>(chain);
  record_context(recorder, state->next);
}

// Locked. A few task switches do not count, since the code that began the run cannot prevent them.
FLATRING_DETAIL_INLINE bool has_run_events(const tracer_state& state) noexcept {
  const slot* at = state.events.window.cursor;
  if (at == nullptr) return false;  // a reader emptied the ring
  for (uint32_t left = 4; at != state.run_start; --left) {
    if (left == 0 || (--at)->words[0] != one_slot_event(record_kind::task_switch)) return true;
  }
  return false;
}

template <class Recorder>
FLATRING_DETAIL_INLINE allocator record_allocator(Recorder& recorder, name_ref name) noexcept {
  allocator result;
  result.stored_name = name;
  if constexpr (enabled) {
    tracer_state* const state = recorder.state();
    result.outcome = status::not_attached;
    if (state == nullptr) return result;
    bool late = false;
    {
      const typename Recorder::scoped_lock lock;
      late = has_run_events(*state);
      if (late) recorder.count_in(state->losses[status::late_allocator], status::late_allocator, 1);
      result.id = ++state->allocators;
    }
    const uint32_t head = make_head(record_kind::allocator, head_stamped, slot_bytes, result.id);
    const bool stored = recorder.with_room(
        head, [&](slot * at, uint32_t stamp) __attribute__((always_inline)) {
          if (at == nullptr) return false;
          ++state->surplus_slots;
          recorder.fill(state->events.window, at, head, name, 0, stamp);
          if (!late) state->run_start = at + 1;
          return true;
        });
    result.outcome = late ? status::late_allocator : with_name(recorder.outcome(stored), name);
  }
  return result;
}

}  // namespace flatring::detail
