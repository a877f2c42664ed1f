// SPDX-License-Identifier: MIT
//
// The enumerations that the API, the stored formats and the host tool share.
// Their numbers are stored in captures: add to them, never renumber.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace flatring {

// What became of a call. Every status but `ok` is counted, and the counts reach the host.
enum class status : uint8_t {
  // The event was recorded, whole.
  ok = 0,

  // The event was lost.
  ring_full = 1,         // no room, and the ring drops the newest or a snapshot pins it
  overwritten = 2,       // only counted, never returned: newer events took its place
  not_attached = 3,      // the tracer has no memory
  frozen = 4,            // after freeze(), or after a trigger's window closed
  invalid_argument = 5,  // a number out of range, null data, or more than a page holds
  bad_delegate_id = 6,   // both or neither of a name and a number
  wrong_span_kind = 7,   // a delegate span ended as a plain one, or the reverse

  // The event was recorded without a part of it.
  no_tensor_memory = 8,  // tensor_bytes is 0: shape only
  tensor_ring_full = 9,  // shape only, or shape and digest
  unknown_dtype = 10,    // shape only: the element size is not known
  name_table_full = 11,  // no name, or no description
  name_cut = 12,         // cut to max_name_length, between UTF-8 characters
  metadata_cut = 13,     // cut to max_metadata_bytes
  late_allocator = 14,   // registered all the same, after its run's first event
  open_spans_full = 15,  // recorded when it ends, but not shown after a crash

  // Nothing was lost, but times may be wrong.
  misuse = 16,       // a span ended twice, before its start, or without having begun
  clock_taken = 17,  // other code changed the timer that the port reads
};

// ExecuTorch's ScalarType numbers.
enum class dtype : uint8_t {
  uint8 = 0,
  int8 = 1,
  int16 = 2,
  int32 = 3,
  int64 = 4,
  float16 = 5,
  float32 = 6,
  float64 = 7,
  boolean = 11,
  qint8 = 12,
  quint8 = 13,
  qint32 = 14,
  bfloat16 = 15,
  quint4x2 = 16,
  quint2x4 = 17,
  bits16 = 22,
  float8_e5m2 = 23,
  float8_e4m3fn = 24,
  float8_e5m2fnuz = 25,
  float8_e4m3fnuz = 26,
  uint16 = 27,
  uint32 = 28,
  uint64 = 29,
};

enum class agent_kind : uint8_t { cpu = 0, dsp = 1, npu = 2, gpu = 3 };

namespace detail {

inline constexpr size_t status_count = 18;

// What a task_state record says of a task.
enum class task_change : uint8_t {
  created = 0,
  ended = 1,
  ready = 2,
  blocked = 3,
  idle = 4,
  stack = 5
};

// True where the whole event is gone, false where only a part of it is.
constexpr bool loses_event(status outcome) noexcept {
  return outcome != status::ok && outcome < status::no_tensor_memory;
}

inline constexpr uint8_t element_sizes[] = {1, 1, 2, 4, 8, 2, 4, 8, 0, 0, 0, 1, 1, 1, 4,
                                            2, 1, 1, 0, 0, 0, 0, 2, 1, 1, 1, 1, 2, 4, 8};

// Returns 0 for a number that is no dtype.
constexpr uint32_t element_bytes(dtype type) noexcept {
  const auto index = static_cast<size_t>(type);
  return index < sizeof element_sizes ? element_sizes[index] : 0;
}

// Task ids from here up are interrupts: this plus the interrupt's number.
inline constexpr uint16_t first_interrupt_task = 0x8000;

}  // namespace detail
}  // namespace flatring
