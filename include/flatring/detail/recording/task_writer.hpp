// SPDX-License-Identifier: MIT
//
// Records what a scheduler does: task switches, and what becomes of each task.
#pragma once

#include "interrupt_writer.hpp"

namespace flatring::detail {

// Only a change from one thread to another is a switch, and is timed. Inside a handler it is stored
// at once, and the new task becomes the current one when the outermost handler ends.
template <class Recorder>
FLATRING_DETAIL_OUTLINE uint16_t record_task_in_full(Recorder& recorder, uint16_t task) noexcept {
  const typename Recorder::scoped_lock lock;
  if (recorder.state() == nullptr) return 0;
  page_header& context = recorder.state()->next;
  handler_state& handlers = recorder.handlers;
  const bool is_thread = task < first_interrupt_task;
  if (!is_thread && handlers.innermost != 0) {
    const auto before = static_cast<uint16_t>(current_task(recorder));
    take_handler_task(recorder);
    recorder.window = &recorder.state()->events.window;
    context.task = task;
    record_context(recorder, context);
    return before;
  }
  const uint16_t before = handlers.announced ? handlers.interrupted : context.task;
  if (before < first_interrupt_task) handlers.interrupted = before;
  const uint16_t thread = handlers.interrupted;
  if (is_thread && task != thread && thread < first_interrupt_task) {
    const uint32_t flags = handlers.announced ? switch_in_handler : 0;
    put_past_handler(recorder, one_slot_event(record_kind::task_switch, flags), task, thread);
  } else if (!handlers.announced && task != before) {
    context.task = task;
    record_context(recorder, context);
  }
  (handlers.announced ? handlers.interrupted : context.task) = task;
  return before;
}

// Changes the task, and returns the one before.
template <class Recorder>
FLATRING_DETAIL_HOT uint16_t record_task(Recorder& recorder, uint16_t task) noexcept {
  if constexpr (enabled) {
    {
      const typename Recorder::scoped_lock lock;
      uint32_t stamp = 0;
      write_window& window = *recorder.window;
      if (__builtin_expect(recorder.try_stamp(stamp) && window.has_room(1), 1)) {
        slot* const at = window.cursor;
        page_header& context = recorder.state_of(window).next;
        const uint16_t before = context.task;
        // The task of an interrupt has its top bit set.
        if (__builtin_expect((static_cast<int16_t>(before) | static_cast<int16_t>(task)) >= 0, 1)) {
          if (before == task) return before;
          context.task = task;
          recorder.fill(window, at, one_slot_event(record_kind::task_switch), task, before, stamp);
          return before;
        }
      }
    }
    return record_task_in_full(recorder, task);
  } else {
    return 0;
  }
}

// Describes a task as from now on. A reader then knows from which event a reused number is another
// task's. The entry is filled in place, since a scheduler's hook has little stack.
// False where there is no room for it.
template <class Recorder>
FLATRING_DETAIL_OUTLINE bool describe_task(Recorder& recorder, [[maybe_unused]] uint32_t task,
                                           [[maybe_unused]] name_ref name,
                                           [[maybe_unused]] subject what,
                                           [[maybe_unused]] int32_t priority = 0) noexcept {
  if constexpr (enabled) {
    tracer_state* const state = recorder.state();
    if (state == nullptr) return false;
    entry_head* const entry = reserve_entry<Recorder>(
        *state, sizeof(description), &state->descriptions, Recorder::config::max_descriptions);
    if (entry == nullptr) {
      recorder.refuse(status::name_table_full);
      return false;
    }
    void* const item = entry + 1;
    zero_words(item, sizeof(description));
    store_word(item, offsetof(description, what), static_cast<uint32_t>(what));
    store_word(item, offsetof(description, id), task);
    store_word(item, offsetof(description, name), name);
    store_word(item, offsetof(description, owner), static_cast<uint32_t>(priority));
    {
      const typename Recorder::scoped_lock lock;
      const uint64_t time = recorder.read_clock();
      store_word(item, offsetof(description, first), Recorder::paging::event_count(*state));
      store_word(item, offsetof(description, second), static_cast<uint32_t>(time));
      store_word(item, offsetof(description, second) + 4, high_word(time));
    }
    publish_entry<Recorder>(entry, entry_kind::description);
  }
  return true;
}

template <class Recorder>
FLATRING_DETAIL_OUTLINE status append_task_state([[maybe_unused]] Recorder& recorder,
                                                 [[maybe_unused]] uint32_t head,
                                                 [[maybe_unused]] name_ref name,
                                                 [[maybe_unused]] uint32_t change) noexcept {
  if constexpr (enabled) {
    // In place, since every call that this one makes adds to the stack of every task.
    const auto store = [&](slot * at, uint32_t stamp) __attribute__((always_inline)) {
      if (at != nullptr) recorder.fill(*recorder.window, at, head, name, change, stamp);
      return recorder.outcome(at != nullptr);
    };
    return with_name(recorder.with_room(head, store), name);
  }
  return status::ok;
}

// A value that the record cannot hold becomes the nearest that it can.
template <class Recorder>
FLATRING_DETAIL_INLINE status record_task_state(Recorder& recorder, uint16_t task,
                                                task_change change, name_ref name = no_name,
                                                int32_t value = 0, uint32_t flags = 0) noexcept {
  if (task >= first_interrupt_task) return recorder.refuse(status::invalid_argument);
  const int32_t kept = value < -max_task_value ? -max_task_value : smaller(value, max_task_value);
  const uint32_t word =
      static_cast<uint8_t>(change) | flags | static_cast<uint32_t>(kept) << task_value_shift;
  return append_task_state(recorder, one_slot_event(record_kind::task_state, task), name, word);
}

// That a task was created, or is the idle one, also goes to the catalog, which outlasts
// overwriting.
template <class Recorder>
FLATRING_DETAIL_INLINE status record_lasting_state(Recorder& recorder, uint16_t task,
                                                   task_change change, name_ref name,
                                                   int32_t priority) noexcept {
  bool described = false;
  if constexpr (Recorder::config::max_descriptions != 0) {
    const subject what = change == task_change::idle ? subject::idle_task : subject::created_task;
    described = task < first_interrupt_task && describe_task(recorder, task, name, what, priority);
  }
  const status stored =
      record_task_state(recorder, task, change, name, priority, described ? task_is_described : 0);
  const bool is_whole = described || Recorder::config::max_descriptions == 0;
  return stored == status::ok && !is_whole ? status::name_table_full : stored;
}

}  // namespace flatring::detail
