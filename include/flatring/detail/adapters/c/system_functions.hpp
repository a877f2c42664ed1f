// SPDX-License-Identifier: MIT
//
// Defines the functions of adapters/c/system.h. Only c_functions.hpp includes it.
#pragma once

#include "binding.hpp"

#if FLATRING_ENABLED && defined(FLATRING_C_TRACER)

namespace flatring::detail::c {

// A flatring_name is a name_ref in a pointer's clothes, so that C rejects a string in its place.
FLATRING_DETAIL_INLINE flatring_name to_c(event_name name) noexcept {
  const name_ref ref = name_access::ref(flatring_detail_c_tracer().intern(name));
  return reinterpret_cast<flatring_name>(uintptr_t{ref});
}

FLATRING_DETAIL_INLINE name_ref ref_of(flatring_name name) noexcept {
  return static_cast<name_ref>(address_of(name));
}

// A stored name never has the marks of one that is still to be looked up. Saying so keeps the
// look-up, and its stack, out of each function.
FLATRING_DETAIL_INLINE event_name from_c(flatring_name name) noexcept {
  const event_name stored = name_access::stored(ref_of(name));
  if (name_access::needs_copy(stored) || name_access::is_literal(stored)) __builtin_unreachable();
  return stored;
}

constexpr bool has_interrupt_hooks = has_kind<kinds::tasks> && c_config::max_nested_interrupts != 0;

using handler = open_handler<decltype(span::start)>;

// What log_allocation() and log_free() record, but filled in place: a heap's hook runs on the stack
// of every task that allocates.
FLATRING_DETAIL_OUTLINE flatring_status record_heap_use(name_ref heap, uintptr_t address,
                                                        size_t size, uint32_t flags) noexcept {
  if constexpr (!has_kind<kinds::allocations>)
    return code(c_recorder().refuse(status::invalid_argument));
  constexpr uint32_t head = make_head(record_kind::memory, head_event, sizeof(memory_record));
  const uint64_t time = c_recorder().now();
  const auto store = [&](slot * at, uint32_t /*stamp*/) __attribute__((always_inline)) {
    auto& recorder = c_recorder();  // GCC warns of a capture if the config's namespace is unnamed
    if (at == nullptr) return recorder.outcome(false);
    *at_offset<memory_record>(at) = {head, heap,    0,    flags | memory_record::has_address,
                                     size, address, time, 0};
    event_pages<c_config>::add_surplus(*recorder.state(), slots_of(head) - 1);
    recorder.commit(*recorder.window, at, slots_of(head));
    return status::ok;
  };
  return code(with_name(c_recorder().with_room(head, store), heap));
}

// NOLINTBEGIN(misc-definitions-in-headers)
extern "C" {

flatring_name flatring_intern(const char* text) { return to_c(text); }

flatring_name flatring_detail_literal(const char* aligned_literal) {
  return to_c(name_access::literal(aligned_literal));
}

flatring_span* flatring_begin_named_span(flatring_span* room, flatring_name name,
                                         int32_t instruction) {
  return store(room, flatring_detail_c_tracer().begin_span(from_c(name), instruction));
}

flatring_status flatring_set_chain(int32_t chain) {
  return if_configured<has_kind<kinds::tasks>>([&](auto& trace) { return trace.set_chain(chain); });
}

flatring_interrupt* flatring_begin_interrupt(flatring_interrupt* room, flatring_name name,
                                             uint32_t number) {
  if constexpr (!has_kind<kinds::tasks>) return room;
  content_of<handler>(room) = begin_interrupt(c_recorder(), ref_of(name), interrupt_task(number));
  return room;
}

flatring_status flatring_end_interrupt(const flatring_interrupt* room) {
  if constexpr (!has_kind<kinds::tasks>) return code(c_recorder().refuse(status::invalid_argument));
  end_interrupt(c_recorder(), content_of<handler>(room));
  return FLATRING_OK;
}

flatring_status flatring_enter_interrupt(flatring_name name, uint32_t number) {
  return if_configured<has_interrupt_hooks>(
      [=](auto& trace) { return trace.enter_interrupt(from_c(name), number); });
}

flatring_status flatring_leave_interrupt(uint32_t number) {
  return if_configured<has_interrupt_hooks>(
      [=](auto& trace) { return trace.leave_interrupt(number); });
}

flatring_status flatring_task_created(uint16_t task, flatring_name name, int32_t priority) {
  return if_configured<has_kind<kinds::tasks>>(
      [&](auto& trace) { return trace.task_created(task, from_c(name), priority); });
}

flatring_status flatring_task_is_idle(uint16_t task) {
  return if_configured<has_kind<kinds::tasks>>(
      [&](auto& trace) { return trace.task_is_idle(task); });
}

flatring_status flatring_task_ended(uint16_t task) {
  return if_configured<has_kind<kinds::tasks>>([&](auto& trace) { return trace.task_ended(task); });
}

flatring_status flatring_task_ready(uint16_t task) {
  return if_configured<has_kind<kinds::tasks>>([&](auto& trace) { return trace.task_ready(task); });
}

flatring_status flatring_task_blocked(uint16_t task, flatring_name object, int32_t holder) {
  return if_configured<has_kind<kinds::tasks>>(
      [&](auto& trace) { return trace.task_blocked(task, from_c(object), holder); });
}

flatring_status flatring_log_stack_headroom(uint16_t task, uint32_t bytes) {
  return if_configured<has_kind<kinds::tasks>>(
      [&](auto& trace) { return trace.log_stack_headroom(task, bytes); });
}

flatring_status flatring_describe_task(uint16_t task, flatring_name name) {
  return if_configured<c_config::max_descriptions != 0>(
      [=](auto& trace) { return trace.describe_task(task, from_c(name)); });
}

flatring_status flatring_log_instant(flatring_name name, int32_t instruction) {
  return if_configured<has_kind<kinds::instants>>(
      [&](auto& trace) { return trace.log_instant(from_c(name), instruction); });
}

flatring_status flatring_log_counter(flatring_name name, int64_t value) {
  return if_configured<has_kind<kinds::system>>(
      [&](auto& trace) { return trace.log_counter(from_c(name), value); });
}

flatring_status flatring_log_counter_double(flatring_name name, double value) {
  return if_configured<has_kind<kinds::system>>(
      [&](auto& trace) { return trace.log_counter(from_c(name), value); });
}

flatring_status flatring_describe_counter(flatring_name name, flatring_name unit) {
  return if_configured<c_config::max_descriptions != 0>(
      [=](auto& trace) { return trace.describe_counter(from_c(name), from_c(unit)); });
}

flatring_status flatring_log_span(flatring_name name, uint64_t start, uint64_t end,
                                  int32_t instruction) {
  return if_configured<has_kind<kinds::long_spans>>(
      [&](auto& trace) { return trace.log_span(from_c(name), start, end, instruction); });
}

flatring_status flatring_log_region(flatring_name name, flatring_name category, uint64_t start,
                                    uint64_t end, const flatring_argument* arguments,
                                    size_t argument_count) {
  if (argument_count > FLATRING_MAX_ARGUMENTS) {
    return code(c_recorder().refuse(status::invalid_argument));
  }
  const auto at = [=](size_t index) -> argument {
    if (index >= argument_count) return {event_name(), 0};
    const flatring_argument& given = arguments[index];
    if (given.text == nullptr) return {from_c(given.name), given.number};
    return {from_c(given.name), from_c(given.text)};
  };
  const argument list[FLATRING_MAX_ARGUMENTS] = {at(0), at(1), at(2), at(3)};
  const annotation notes{from_c(category), {list, argument_count}};
  return if_configured<has_kind<kinds::system>>(
      [&](auto& trace) { return trace.log_region(from_c(name), notes, start, end); });
}

flatring_status flatring_log_dispatch(flatring_name kernel, uint32_t agent, uint64_t start,
                                      uint64_t end, int32_t instruction) {
  kernel_dispatch work;
  work.kernel = from_c(kernel);
  work.agent = agent;
  work.instruction = instruction;
  return if_configured<has_kind<kinds::system>>(
      [&](auto& trace) { return trace.log_dispatch(work, start, end); });
}

flatring_status flatring_log_copy(flatring_name name, uint32_t source_agent,
                                  uint32_t destination_agent, uint64_t size, uint64_t start,
                                  uint64_t end) {
  const memory_copy work{from_c(name), size, source_agent, destination_agent};
  return if_configured<has_kind<kinds::system>>(
      [&](auto& trace) { return trace.log_copy(work, start, end); });
}

flatring_status flatring_describe_agent(uint32_t agent, flatring_name name,
                                        flatring_agent_kind kind, uint64_t clock_hz) {
  const auto sort = static_cast<agent_kind>(kind);
  return if_configured<c_config::max_descriptions != 0>([=](auto& trace) {
    return clock_hz == 0 ? trace.describe_agent(agent, from_c(name), sort)
                         : trace.describe_agent(agent, from_c(name), sort, clock_hz);
  });
}

flatring_status flatring_sync_agent(uint32_t agent, uint64_t agent_time) {
  return if_configured<c_config::max_sync_marks != 0>(
      [=](auto& trace) { return trace.sync_agent(agent, agent_time); });
}

flatring_status flatring_log_malloc(flatring_name heap, uintptr_t address, size_t size) {
  return record_heap_use(ref_of(heap), address, size, 0);
}

flatring_status flatring_log_free(flatring_name heap, uintptr_t address) {
  return record_heap_use(ref_of(heap), address, 0, memory_record::is_free);
}

flatring_status flatring_change_clock(uint64_t hz) {
  return if_configured<c_config::max_clock_changes != 0>(
      [=](auto& trace) { return trace.change_clock(hz); });
}

flatring_status flatring_log_sleep(uint64_t nanoseconds) {
  return if_configured<c_config::max_clock_changes != 0>(
      [=](auto& trace) { return trace.log_sleep(nanoseconds); });
}

flatring_status flatring_sync_cores(uint32_t id) {
  return if_configured<c_config::max_sync_marks != 0>(
      [=](auto& trace) { return trace.sync_cores(id); });
}

flatring_status flatring_fold() {
  return if_configured<layout<c_config>::statistics::exists>([](auto& trace) {
    trace.fold();
    return status::ok;
  });
}

flatring_status flatring_log_fault(uintptr_t pc, uintptr_t lr, uint32_t cause) {
  return code(flatring_detail_c_tracer().log_fault(fault{pc, lr, cause}));
}

flatring_status flatring_freeze_at_fault(uintptr_t pc, uintptr_t lr, uint32_t cause) {
  return code(flatring_detail_c_tracer().freeze(fault{pc, lr, cause}));
}

flatring_status flatring_resume() {
  flatring_detail_c_tracer().resume();
  return FLATRING_OK;
}

int flatring_recording() { return flatring_detail_c_tracer().recording() ? 1 : 0; }

flatring_status flatring_trigger(flatring_name name, uint32_t before, uint32_t after) {
  return if_configured<c_config::triggers>(
      [=](auto& trace) { return trace.trigger(from_c(name), before, after); });
}

int flatring_categories_on(uint32_t categories) {
  return flatring_detail_c_tracer().enabled(categories) ? 1 : 0;
}

flatring_status flatring_set_categories(uint32_t categories) {
  return if_configured<c_config::runtime_categories>([=](auto& trace) {
    trace.set_categories(categories);
    return status::ok;
  });
}

}  // extern "C"
// NOLINTEND(misc-definitions-in-headers)

}  // namespace flatring::detail::c

#endif
