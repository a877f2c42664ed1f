// SPDX-License-Identifier: MIT
//
// The part of event_decoder that reads interrupts, task switches, task states and faults.
#include <flatring/format/task_records.hpp>
#include <flatring/format/walk.hpp>

#include "formats/native/record_events.hpp"

namespace flatring::host {

bool event_decoder::add_interrupt(event item, byte_view record) {
  const auto stored = load<detail::interrupt_record>(record);
  if (detail::kind_of(stored.head) == detail::record_kind::interrupt) {
    item.task = static_cast<uint16_t>(detail::extra_of(stored.head));
  }
  item.name = name(stored.name);
  item.start = detail::short_start(item.end, stamps_count_down_ ? ~stored.start : stored.start);
  target_.events.push_back(item);
  return true;
}

bool event_decoder::add_task_switch(event item, byte_view record) {
  const auto stored = load<detail::task_switch_record>(record);
  if ((stored.to | stored.from) > UINT16_MAX) return false;
  item.kind = event_kind::task_switch;
  item.task = static_cast<uint16_t>(stored.to);
  target_.add(item, target_.switches, {static_cast<uint16_t>(stored.from)});
  return true;
}

bool event_decoder::add_task_state(event item, byte_view record) {
  const auto stored = load<detail::task_state_record>(record);
  const int32_t value = static_cast<int32_t>(stored.change) >> detail::task_value_shift;
  task_state_detail state;
  state.change = static_cast<task_change>(stored.change & (detail::task_is_described - 1));
  state.subject = static_cast<uint16_t>(detail::extra_of(stored.head));
  if (state.change == task_change::created) state.priority = value;
  if (state.change == task_change::stack) state.stack_headroom = value;
  if (state.change == task_change::blocked && value >= 0 && value <= UINT16_MAX) {
    state.holder = value;
  }
  item.kind = event_kind::task_state;
  item.name = name(stored.name);
  tasks_.follow(state, item.name, (stored.change & detail::task_is_described) != 0);
  target_.add(item, target_.task_states, state);
  return true;
}

bool event_decoder::add_fault(event item, byte_view record) {
  const auto stored = load<detail::fault_record>(record);
  item.kind = event_kind::fault;
  item.name = name(stored.name);
  target_.add(item, target_.faults, {stored.pc, stored.lr, stored.cause});
  return true;
}

}  // namespace flatring::host
