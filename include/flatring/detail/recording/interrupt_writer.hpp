// SPDX-License-Identifier: MIT
//
// Records interrupt handlers, each as one slot that is stored when the handler ends.
//
// Most handlers log nothing, so entering one writes nothing: it only gives the tracer a window with
// no room. The first record inside the handler then reaches make_room(), which announces the
// handler: it makes the handler's task the current one. A handler that was announced ends with a
// record that names the task to go back to.
#pragma once

#include "run_writer.hpp"
#include "span_writer.hpp"

namespace flatring::detail {

// Locked, and attached. The caller records the new task.
template <class Config>
FLATRING_DETAIL_INLINE void take_handler_task(page_turner<Config>& owner) noexcept {
  handler_state& handlers = owner.handlers;
  page_header& context = owner.state()->next;
  if (!handlers.announced) handlers.interrupted = context.task;
  handlers.announced = true;
  context.task = static_cast<uint16_t>(handlers.innermost);
}

// Locked, from make_room(). Returns the room for `slots` after the announcement, or null where a
// new page is needed, whose header then states the handler's task.
template <class Config>
slot* announce_handler(void* turner, uint32_t slots) noexcept {
  auto& owner = *static_cast<page_turner<Config>*>(turner);
  tracer_state& state = *owner.state();
  take_handler_task(owner);
  const bool fits = Config::triggers ? event_pages<Config>::has_room_in_page(state, slots + 1)
                                     : state.events.window.has_room(slots + 1);
  if (!fits) return nullptr;
  slot* const at = state.events.window.cursor;
  at->words[0] = context_head;
  at->words[1] = static_cast<uint32_t>(int32_t{state.next.chain});
  at->words[2] = state.next.task;
  at->words[3] = 0;
  ++state.surplus_slots;
  owner.commit(state.events.window, at, 1);
  return at + 1;
}

template <class Config>
inline constexpr handler_window handler_window_of = {{nullptr, nullptr}, announce_handler<Config>};

// It has no room, so nothing is written through this pointer.
template <class Recorder>
FLATRING_DETAIL_INLINE write_window* unannounced_window() noexcept {
  return const_cast<write_window*>(&handler_window_of<typename Recorder::config>.window);
}

// Locked. Stores a one-slot event that needs no announcement of the handler that is running.
template <class Recorder>
FLATRING_DETAIL_INLINE bool put_past_handler(Recorder& recorder, uint32_t head, uint32_t second,
                                             uint32_t third) noexcept {
  write_window* const window = recorder.window;
  const bool is_in_handler = recorder.handlers.innermost != 0 && recorder.state() != nullptr;
  if (is_in_handler) recorder.window = &recorder.state()->events.window;
  const bool stored = recorder.put_short(head, second, third, recorder.stamp());
  if (is_in_handler) recorder.window = window;
  return stored;
}

// Locked.
template <class Recorder>
FLATRING_DETAIL_INLINE open_handler<typename Recorder::start_time> enter_handler(
    Recorder& recorder, name_ref name, uint16_t task) noexcept {
  write_window* const window = recorder.window;
  const uint32_t outer = recorder.handlers.innermost;
  recorder.handlers.innermost = task;
  recorder.window = unannounced_window<Recorder>();
  return {recorder.start_now(), window, name, task, outer, 0};
}

// Locked. Goes back to what the handler interrupted. `is_recorded` is false for a handler that has
// another record, or none. Returns false if its record was refused.
template <class Recorder>
FLATRING_DETAIL_INLINE bool leave_handler(Recorder& recorder,
                                          const open_handler<typename Recorder::start_time>& open,
                                          bool is_recorded) noexcept {
  handler_state& handlers = recorder.handlers;
  const auto start = static_cast<uint32_t>(open.start);
  // Handlers end out of order only where they are threads, as on a host.
  const bool is_innermost = handlers.innermost == open.task;
  const bool is_announced = is_innermost && recorder.window != unannounced_window<Recorder>();
  const auto next = static_cast<uint16_t>(open.outer != 0 ? open.outer : handlers.interrupted);
  if (is_innermost) handlers.innermost = open.outer;
  if (is_announced) {
    handlers.announced = open.outer != 0;
  } else if (is_innermost) {
    recorder.window = open.window;
  }
  const uint32_t head = is_announced ? one_slot_event(record_kind::interrupt_return, next)
                                     : one_slot_event(record_kind::interrupt, open.task);
  const bool stored = !is_recorded || put_past_handler(recorder, head, open.name, start);
  if (is_announced) {
    recorder.state()->next.task = next;
    if (!is_recorded) record_context(recorder, recorder.state()->next);
  }
  return stored;
}

// Lets a crash dump show the handler.
template <class Recorder>
FLATRING_DETAIL_INLINE void track_handler(
    Recorder& recorder, open_handler<typename Recorder::start_time>& open) noexcept {
  if constexpr (Recorder::config::max_open_spans != 0) {
    open.tracked = track_open_span(recorder, open.name, -1, 0,
                                   whole_start<Recorder>(open.start, recorder.now()));
  }
}

// Records a handler that took 2^32 ticks or more as a long span. False for any other.
template <class Recorder>
FLATRING_DETAIL_INLINE bool record_if_long(
    Recorder& recorder, const open_handler<typename Recorder::start_time>& open) noexcept {
  if constexpr (!Recorder::port::raw_stamps) {
    if (high_word(recorder.now() - open.start) != 0) {
      end_rare_span<0>(recorder, open.name, -1, open.start);
      return true;
    }
  }
  return false;
}

// For a scope, which keeps the result in registers until end_interrupt().
template <class Recorder>
FLATRING_DETAIL_INLINE open_handler<typename Recorder::start_time> begin_interrupt(
    Recorder& recorder, [[maybe_unused]] name_ref name, [[maybe_unused]] uint16_t task) noexcept {
  if constexpr (enabled) {
    auto open = [&]() __attribute__((always_inline)) {
      const typename Recorder::scoped_lock lock;
      return enter_handler(recorder, name, task);
    }
    ();
    track_handler(recorder, open);
    return open;
  } else {
    return {};
  }
}

template <class Recorder>
FLATRING_DETAIL_OUTLINE void end_interrupt_in_full(Recorder& recorder, write_window* window,
                                                   name_ref name,
                                                   typename Recorder::start_time start,
                                                   uint32_t tasks) noexcept {
  const open_handler<typename Recorder::start_time> open = {
      start, window, name, tasks >> 16, tasks & UINT16_MAX, 0};
  const bool is_long = record_if_long(recorder, open);
  const typename Recorder::scoped_lock lock;
  leave_handler(recorder, open, !is_long);
}

// The hot path, for a handler that logged nothing. False, with nothing changed, for any other.
template <class Recorder>
FLATRING_DETAIL_INLINE bool try_end_interrupt(
    Recorder& recorder, const open_handler<typename Recorder::start_time>& open) noexcept {
  const typename Recorder::scoped_lock lock;
  uint32_t stamp = 0;
  if (recorder.window != unannounced_window<Recorder>() || !open.window->has_room(1)) return false;
  slot* const at = open.window->cursor;
  if (!recorder.try_stamp(stamp) || !recorder.fits_one_slot(open.start)) return false;
  recorder.window = open.window;
  recorder.handlers.innermost = open.outer;
  recorder.fill(*open.window, at, one_slot_event(record_kind::interrupt, open.task), open.name,
                static_cast<uint32_t>(open.start), stamp);
  return true;
}

template <class Recorder>
FLATRING_DETAIL_INLINE void end_interrupt(
    Recorder& recorder, const open_handler<typename Recorder::start_time>& open) noexcept {
  if constexpr (enabled) {
    if (__builtin_expect(!try_end_interrupt(recorder, open), 0)) {
      end_interrupt_in_full(recorder, open.window, open.name, open.start,
                            open.task << 16 | open.outer);
    }
    if constexpr (Recorder::config::max_open_spans != 0) forget_open_span(recorder, open.tracked);
  }
}

}  // namespace flatring::detail
