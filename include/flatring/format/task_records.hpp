// SPDX-License-Identifier: MIT
//
// The records of interrupts, tasks and faults. See docs/reference/formats.md.
#pragma once

#include "records.hpp"

namespace flatring::detail {

// A whole interrupt handler, stored when it ends.
// Kind `interrupt`: nothing was logged inside it. Extra: its task.
// Kind `interrupt_return`: its task is the current one. Extra: the task that goes on after it.
struct FLATRING_DETAIL_MAY_ALIAS interrupt_record {
  uint32_t head;
  name_ref name;
  uint32_t start;  // as in a short_span
  uint32_t stamp;
};

// A bit of a switch's extra: it was made inside a handler, whose task stays the current one.
inline constexpr uint32_t switch_in_handler = 1;

struct FLATRING_DETAIL_MAY_ALIAS task_switch_record {
  uint32_t head;
  uint32_t to;
  uint32_t from;
  uint32_t stamp;
};

// Extra: the task that it tells of.
struct FLATRING_DETAIL_MAY_ALIAS task_state_record {
  uint32_t head;
  name_ref name;    // of a created task, or of the object that blocks it
  uint32_t change;  // a task_change in bits 0-6; from bit 8 a priority, a holder or bytes, signed
  uint32_t stamp;
};
// A bit beside the task_change: the catalog has a description that says the same.
inline constexpr uint32_t task_is_described = 0x80;
inline constexpr uint32_t task_value_shift = 8;
inline constexpr int32_t max_task_value = (int32_t{1} << 23) - 1;

struct FLATRING_DETAIL_MAY_ALIAS fault_record {
  uint32_t head;
  name_ref name;
  uint32_t cause;
  uint32_t stamp;
  uint64_t pc;
  uint64_t lr;
};

constexpr uint32_t one_slot_event(record_kind kind, uint32_t extra = 0) noexcept {
  return make_head(kind, head_event | head_stamped, slot_bytes, extra);
}

}  // namespace flatring::detail
