// SPDX-License-Identifier: MIT
//
// ETDump's schema, as the vtables that open every dump and that its tables share.
#pragma once

#include "../flatbuffer/encoder.hpp"

namespace flatring::detail {

// What names a span, in word 1 of its ProfileEvent.
enum class span_key : unsigned { name, delegate_number, delegate_name };

// ETDump's numbers.
enum class etdump_value : uint8_t { null, integer, boolean, float32, float64, tensor, tensor_list };

namespace etdump_vtable {

using flatbuffer::field;
using flatbuffer::field_words;

enum : unsigned {
  first_slot,  // any table of one word in slot 0: Allocator, Bool, TensorList, a span's Event
  allocation_event,
  value_event,
  span,                           // plus a span_key
  span_with_metadata = span + 3,  // plus a span_key
  allocation = span_with_metadata + 3,
  value,  // plus 1 with a delegate name, plus 2 with a name
  scalar = value + 4,
  tensor,
  run,  // plus 1 with allocators, plus 2 with events
  count = run + 4
};

// ProfileEvent: chain, instruction, start and end; and the fields that it may lack.
inline constexpr field_words span_fields = field(1, 2) | field(2, 3) | field(6, 4) | field(7, 6);
inline constexpr unsigned name_slot = 0;
inline constexpr unsigned delegate_number_slot = 3;
inline constexpr unsigned delegate_name_slot = 4;
inline constexpr unsigned metadata_slot = 5;

// DebugEvent: chain, instruction, Value and delegate number.
inline constexpr field_words value_fields = field(0, 2) | field(1, 1) | field(2, 4) | field(3, 5);

// RunData: name and bundled input.
inline constexpr field_words run_fields = field(0, 1) | field(1, 2);

inline constexpr field_words fields[count] = {
    field(0, 1),
    field(1, 1),
    field(2, 1),
    span_fields | field(name_slot, 1),
    span_fields | field(delegate_number_slot, 1),
    span_fields | field(delegate_name_slot, 1),
    span_fields | field(name_slot, 1) | field(metadata_slot, 8),
    span_fields | field(delegate_number_slot, 1) | field(metadata_slot, 8),
    span_fields | field(delegate_name_slot, 1) | field(metadata_slot, 8),
    field(0, 1) | field(1, 2),
    value_fields,
    value_fields | field(4, 6),
    value_fields | field(5, 7),
    value_fields | field(4, 6) | field(5, 7),
    field(0, 2),
    field(0, 1) | field(1, 2) | field(2, 3) | field(3, 4),
    run_fields,
    run_fields | field(2, 3),
    run_fields | field(3, 4),
    run_fields | field(2, 3) | field(3, 4),
};
inline constexpr uint8_t words[count] = {2, 2, 2, 8, 8, 8, 10, 10, 10, 4,
                                         8, 8, 8, 8, 4, 6, 5,  5,  5,  5};

// They follow the size, the root offset and the identifier.
constexpr size_t position(unsigned index) noexcept { return 12 + flatbuffer::vtable_bytes * index; }

// A Value has its type in word 1, its content in word 2 and its output flag in word 3.
constexpr field_words value_entry(etdump_value type, bool output) noexcept {
  constexpr uint32_t content_slots = 0x2154630;  // a hexadecimal digit for each type
  const unsigned slot = content_slots >> (4 * static_cast<unsigned>(type)) & 15;
  return (field(slot, 2) & ~field(0, 15)) | field(0, 1) | (output ? field(7, 3) : 0);
}

}  // namespace etdump_vtable
}  // namespace flatring::detail
