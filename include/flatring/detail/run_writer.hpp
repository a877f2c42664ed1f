// SPDX-License-Identifier: MIT
//
// Records the context that events belong to: the run, its allocators, the chain and the task.
#pragma once

#include "../system.hpp"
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
  // Even where the record was dropped: the next page's header then tells of the run.
  state->next.run = record.run;
  state->next.run_name = name;
  state->next.bundled_input = bundled_input;
  state->allocators = 0;
  state->run_start = state->events.window.cursor;
  return with_name(recorder.outcome(stored), name);
}

// Sets the chain and the task; `keep` leaves either as it is. Returns the task before.
inline constexpr int32_t keep = INT32_MIN;
template <class Recorder>
FLATRING_DETAIL_OUTLINE uint16_t record_context(Recorder& recorder, int32_t chain,
                                                int32_t task) noexcept {
  const typename Recorder::scoped_lock lock;
  if (recorder.state() == nullptr) return 0;
  page_header& context = recorder.state()->next;
  const uint16_t before = context.task;
  if (chain == keep) chain = context.chain;
  if (task == keep) task = before;
  if (chain == context.chain && task == before) return before;
  context.chain = static_cast<int16_t>(chain);
  context.task = static_cast<uint16_t>(task);
  const context_record record = {make_head(record_kind::context, 0, sizeof record), chain,
                                 context.task, 0};
  recorder.put_state(&record);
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
  const bool late = state->events.window.cursor != state->run_start;
  if (late) recorder.count_in(state->losses[status::late_allocator], status::late_allocator, 1);
  result.id = static_cast<uint16_t>(++state->allocators);
  const bool stored = recorder.put_stamped(
      make_head(record_kind::allocator, head_stamped, slot_bytes, result.id), name, 0);
  state->surplus_slots += stored ? 1 : 0;
  if (!late) state->run_start = state->events.window.cursor;
  result.outcome = late ? status::late_allocator : with_name(recorder.outcome(stored), name);
  return result;
}

}  // namespace flatring::detail
