// SPDX-License-Identifier: MIT
//
// Records the context that events belong to: the run, its allocators, the chain and the task.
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
  run_record record = {make_head(record_kind::run, 0, sizeof record), state->next.run + 1, name,
                       bundled_input};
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
FLATRING_DETAIL_HOT void change_context(Recorder& recorder, page_header& context, int32_t chain,
                                        uint16_t task) noexcept {
  if (chain == context.chain && task == context.task) return;
  context.chain = static_cast<int16_t>(chain);
  context.task = task;
  const context_record record = {make_head(record_kind::context, 0, sizeof record), chain, task, 0};
  recorder.put_state(&record);
}

template <class Recorder>
FLATRING_DETAIL_OUTLINE void record_chain(Recorder& recorder, int32_t chain) noexcept {
  const typename Recorder::scoped_lock lock;
  if (tracer_state* state = recorder.state())
    change_context(recorder, state->next, chain, state->next.task);
}

// Changes the task, and returns the one before. `handlers` is 1 on entering a traced interrupt
// handler, -1 on leaving it, and otherwise 0. A task switch inside a handler takes effect when the
// outermost handler ends.
template <class Recorder>
FLATRING_DETAIL_OUTLINE uint16_t record_task(Recorder& recorder, uint16_t task,
                                             int handlers) noexcept {
  const typename Recorder::scoped_lock lock;
  tracer_state* const state = recorder.state();
  if (state == nullptr) return 0;
  uint16_t before = state->next.task;
  if (recorder.handlers.open == 0) {
    recorder.handlers.interrupted_task = before;
    recorder.handlers.open = handlers > 0 ? 1 : 0;
  } else if (handlers == 0 && task < first_interrupt_task) {
    before = recorder.handlers.interrupted_task;
    recorder.handlers.interrupted_task = task;
    return before;
  } else {
    recorder.handlers.open = static_cast<uint8_t>(recorder.handlers.open + handlers);
    if (recorder.handlers.open == 0) task = recorder.handlers.interrupted_task;
  }
  change_context(recorder, state->next, state->next.chain, task);
  return before;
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
  const slot* const cursor = state->events.window.cursor;
  const bool late =
      cursor != state->run_start && cursor != nullptr;  // null: a reader emptied the ring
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
