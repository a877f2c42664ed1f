// SPDX-License-Identifier: MIT
//
// Records the context that events belong to: the run, its allocators, and the chain.
#pragma once

#include "../../system.hpp"
#include "catalog_writer.hpp"

namespace flatring::detail {

template <class Recorder>
FLATRING_DETAIL_OUTLINE status record_run(Recorder& recorder, name_ref name,
                                          int32_t bundled_input) noexcept {
  {
    const typename Recorder::scoped_lock lock;
    recorder.keep_time();
  }
  const typename Recorder::scoped_lock lock;
  tracer_state* const state = recorder.state();
  if (state == nullptr) return recorder.outcome(false);
  const uint32_t extra = static_cast<uint32_t>(bundled_input) + 1;
  const bool is_small = extra <= UINT16_MAX;
  timed_run_record record;
  record.head = is_small ? make_head(record_kind::timed_run, head_stamped, slot_bytes, extra)
                         : make_head(record_kind::timed_run, head_stamped, sizeof record);
  record.run = state->next.run + 1;
  record.name = name;
  record.bundled_input = bundled_input;
  zero_words(record.reserved, sizeof record.reserved);
  const bool stored = recorder.put(&record);
  // The run begins even if its record was dropped, since the next page's header states it too.
  state->next.run = record.run;
  state->next.run_name = name;
  state->next.bundled_input = bundled_input;
  state->allocators = 0;
  state->run_start = state->events.window.cursor;
  return with_name(recorder.outcome(stored), name);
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
  const typename Recorder::scoped_lock lock;
  tracer_state* const state = recorder.state();
  if (state == nullptr) {
    result.outcome = recorder.outcome(false);
    return result;
  }
  const bool late = has_run_events(*state);
  if (late) recorder.count_in(state->losses[status::late_allocator], status::late_allocator, 1);
  result.id = ++state->allocators;
  const bool stored = recorder.put_stamped(
      make_head(record_kind::allocator, head_stamped, slot_bytes, result.id), name, 0);
  if (stored) ++state->surplus_slots;
  if (!late) state->run_start = state->events.window.cursor;
  result.outcome = late ? status::late_allocator : with_name(recorder.outcome(stored), name);
  return result;
}

}  // namespace flatring::detail
