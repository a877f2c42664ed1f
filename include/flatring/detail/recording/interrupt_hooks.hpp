// SPDX-License-Identifier: MIT
//
// Interrupt handlers whose beginning and end are separate calls, as an RTOS's hooks are. With no
// scope to keep them in, they stand in a stack in the tracer's memory.
//
// The stack is read without the lock: an interrupt that cuts in leaves it as it found it, or with
// more entries on top if it misses its leave.
#pragma once

#include "interrupt_writer.hpp"

namespace flatring::detail {

template <class Recorder>
FLATRING_DETAIL_INLINE auto& hooked_handlers_of(Recorder& recorder) noexcept {
  return *at_offset<typename Recorder::sizes::hooked_handlers>(recorder.state(),
                                                               sizeof(tracer_state));
}

// The depth at which the handler of that task stands, from 1; or 0 if it is not open.
template <class Stack>
FLATRING_DETAIL_INLINE uint32_t depth_of(const Stack& stack, uint32_t task) noexcept {
  uint32_t depth = stack.depth;
  while (depth != 0 && stack.open[depth - 1].task != task) --depth;
  return depth;
}

// Drops the handlers above `depth`, which never got their leave, and counts each.
template <class Recorder>
FLATRING_DETAIL_OUTLINE status drop_hooked_handlers(Recorder& recorder, uint32_t depth) noexcept {
  for (auto& stack = hooked_handlers_of(recorder);;) {
    uint8_t tracked = 0;
    {
      const typename Recorder::scoped_lock lock;
      if (stack.depth <= depth) return status::misuse;
      const auto& open = stack.open[--stack.depth];
      tracked = open.tracked;
      leave_handler(recorder, open, false);
      recorder.count(status::misuse);
    }
    if constexpr (Recorder::config::max_open_spans != 0) forget_open_span(recorder, tracked);
  }
}

template <class Recorder>
FLATRING_DETAIL_OUTLINE status enter_by_hook(Recorder& recorder, name_ref name,
                                             [[maybe_unused]] uint16_t task) noexcept {
  status result = status::ok;
  if constexpr (enabled) {
    if (recorder.state() == nullptr) return recorder.refuse(status::not_attached);
    auto& stack = hooked_handlers_of(recorder);
    // No handler interrupts itself, so one of this task that is still open has missed its leave.
    if (const uint32_t depth = depth_of(stack, task)) {
      result = drop_hooked_handlers(recorder, depth - 1);
    }
    open_handler<typename Recorder::start_time>* open = nullptr;
    {
      const typename Recorder::scoped_lock lock;
      if (stack.depth != Recorder::config::max_nested_interrupts) {
        open = &stack.open[stack.depth++];
        *open = enter_handler(recorder, name, task);
      }
    }
    if (open == nullptr) return recorder.refuse(status::invalid_argument);
    track_handler(recorder, *open);
  }
  return with_name(result, name);
}

template <class Recorder>
FLATRING_DETAIL_OUTLINE status leave_by_hook(Recorder& recorder,
                                             [[maybe_unused]] uint16_t task) noexcept {
  status result = status::ok;
  if constexpr (enabled) {
    if (recorder.state() == nullptr) return result;
    auto& stack = hooked_handlers_of(recorder);
    const uint32_t depth = depth_of(stack, task);
    if (depth == 0) return result;
    const auto& entry = stack.open[depth - 1];
    const bool is_long = record_if_long(recorder, entry);
    // Read before the lock is taken, to keep that short.
    const open_handler<typename Recorder::start_time> open = {
        entry.start, entry.window, entry.name, task, entry.outer, entry.tracked};
    bool stored = true;
    for (;; result = drop_hooked_handlers(recorder, depth)) {
      const typename Recorder::scoped_lock lock;
      if (stack.depth > depth) continue;
      stack.depth = depth - 1;
      stored = leave_handler(recorder, open, !is_long);
      break;
    }
    if (!stored) result = recorder.outcome(false);
    if constexpr (Recorder::config::max_open_spans != 0) forget_open_span(recorder, open.tracked);
  }
  return result;
}

}  // namespace flatring::detail
