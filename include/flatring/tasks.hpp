// SPDX-License-Identifier: MIT
//
// The tracer's calls for tasks and interrupts, which fit the hooks of any scheduler.
//
// Context: any task or maskable interrupt, also inside a critical section of the RTOS.
#pragma once

#include "detail/recording/interrupt_hooks.hpp"
#include "detail/recording/task_writer.hpp"

namespace flatring {

// The task id of an interrupt handler. Its time is kept apart from the code that it interrupts.
constexpr uint16_t interrupt_task(uint32_t number) noexcept {
  return static_cast<uint16_t>(detail::first_interrupt_task | number);
}

// A base of flatring::tracer. Tasks are numbers below 32768.
template <class Config>
class FLATRING_DETAIL_SWITCHED task_calls {
  using task_change = detail::task_change;

 public:
  // The task of later events: below 32768, or interrupt_task(). Returns the one before, at first 0.
  // Called at each switch of a scheduler, it lets the host work out how long each task really ran.
  FLATRING_DETAIL_INLINE uint16_t set_task(uint16_t task) noexcept {
    require_tasks();
    return detail::record_task(recorder_, task);
  }

  // FLATRING_INTERRUPT as two calls. A leave is ignored unless that number has entered. A handler
  // that never leaves is dropped, and counted as misuse, when its number enters again.
  FLATRING_DETAIL_INLINE status enter_interrupt(event_name name, uint32_t number) noexcept {
    require_tasks();
    static_assert(Config::max_nested_interrupts != 0,
                  "flatring: set max_nested_interrupts to use enter_interrupt()");
    return detail::enter_by_hook(recorder_, ref(name), interrupt_task(number));
  }
  FLATRING_DETAIL_INLINE status leave_interrupt(uint32_t number) noexcept {
    require_tasks();
    static_assert(Config::max_nested_interrupts != 0,
                  "flatring: set max_nested_interrupts to use leave_interrupt()");
    return detail::leave_by_hook(recorder_, interrupt_task(number));
  }

  // A number that was used before stands for a new task from here on.
  FLATRING_DETAIL_INLINE status task_created(uint16_t task, event_name name,
                                             int32_t priority = 0) noexcept {
    require_tasks();
    return detail::record_lasting_state(recorder_, task, task_change::created, ref(name), priority);
  }
  FLATRING_DETAIL_INLINE status task_is_idle(uint16_t task) noexcept {
    require_tasks();
    return detail::record_lasting_state(recorder_, task, task_change::idle, detail::no_name, 0);
  }
  FLATRING_DETAIL_INLINE status task_ended(uint16_t task) noexcept {
    require_tasks();
    return detail::record_task_state(recorder_, task, task_change::ended);
  }
  FLATRING_DETAIL_INLINE status task_ready(uint16_t task) noexcept {
    require_tasks();
    return detail::record_task_state(recorder_, task, task_change::ready);
  }

  // The task is about to wait: for an object and the task that holds it, or without one for a time.
  FLATRING_DETAIL_INLINE status task_blocked(uint16_t task, event_name object = {},
                                             int32_t holder = -1) noexcept {
    require_tasks();
    return detail::record_task_state(recorder_, task, task_change::blocked, ref(object), holder);
  }

  // The bytes of its stack that the task has never used.
  FLATRING_DETAIL_INLINE status log_stack_headroom(uint16_t task, uint32_t bytes) noexcept {
    require_tasks();
    const auto kept = static_cast<int32_t>(detail::smaller<uint32_t>(bytes, INT32_MAX));
    return detail::record_task_state(recorder_, task, task_change::stack, detail::no_name, kept);
  }

 protected:
  FLATRING_DETAIL_INLINE detail::name_ref ref(event_name name) noexcept {
    return detail::resolve(recorder_, name);
  }

  detail::recorder_for<Config> recorder_;

 private:
  static constexpr void require_tasks() noexcept {
    detail::require_kind<Config::kinds, kinds::tasks>();
  }
};

}  // namespace flatring
