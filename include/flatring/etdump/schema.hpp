// SPDX-License-Identifier: MIT
//
// ETDump's schema: a struct to draft each table in, and the layouts that give their slots.
// Every dump opens with the vtables of these layouts.
#pragma once

#include "../flatbuffer/table_layout.hpp"

namespace flatring::detail::etdump {

using flatbuffer::link;
using flatbuffer::table_layout;

// ETDump's numbers.
enum class value_kind : uint8_t { null, integer, boolean, float32, float64, tensor, tensor_list };

// Allocator, TensorList, or an Event.
struct FLATRING_DETAIL_MAY_ALIAS holder {
  uint32_t vtable;
  link content;
};

struct FLATRING_DETAIL_MAY_ALIAS run_data {
  uint32_t vtable;
  link name;
  int32_t bundled_input;
  link events;
  link allocators;
  uint32_t unused[3];  // so that counting them needs no division
};

// Begins as a long_span record does.
struct FLATRING_DETAIL_MAY_ALIAS profile_event {
  uint32_t vtable;
  uint32_t identity;  // a name, a delegate's number or a delegate's name, as the layout says
  int32_t instruction;
  int32_t chain;
  uint64_t start;
  uint64_t end;
  link metadata;
  link name;  // beside a delegate's id, which no shared layout has
};

struct FLATRING_DETAIL_MAY_ALIAS allocation_event {
  uint32_t vtable;
  int32_t allocator;
  uint64_t size;
};

struct FLATRING_DETAIL_MAY_ALIAS debug_event {
  uint32_t vtable;
  int32_t instruction;
  uint32_t delegate;  // a number or a name, as the layout says
  link value;
  int64_t chain;
  link name;  // in no shared layout
  uint32_t unused;
};

struct FLATRING_DETAIL_MAY_ALIAS value {
  uint32_t vtable;
  uint32_t kind;
  link content;
  link output;
};

// Int, Bool, Float or Double: each reads as many of the bits as it needs.
struct FLATRING_DETAIL_MAY_ALIAS scalar {
  uint32_t vtable;
  uint32_t unused;
  uint64_t bits;
};

struct FLATRING_DETAIL_MAY_ALIAS tensor {
  uint32_t vtable;
  uint32_t type;
  link sizes;
  link strides;
  int64_t offset;
};

// The layouts without the fields that come and go.
inline constexpr table_layout run_base = table_layout(sizeof(run_data))
                                             .with_link(0, offsetof(run_data, name))
                                             .with(1, offsetof(run_data, bundled_input));

constexpr table_layout profile_base(size_t bytes) noexcept {
  return table_layout(bytes)
      .with(1, offsetof(profile_event, chain))
      .with(2, offsetof(profile_event, instruction))
      .with(6, offsetof(profile_event, start))
      .with(7, offsetof(profile_event, end));
}

inline constexpr table_layout debug_base = table_layout(sizeof(debug_event))
                                               .with(0, offsetof(debug_event, chain))
                                               .with(1, offsetof(debug_event, instruction))
                                               .with_link(2, offsetof(debug_event, value));

// The same in a ProfileEvent and a DebugEvent, but for the name.
inline constexpr unsigned delegate_number_slot = 3;
inline constexpr unsigned delegate_name_slot = 4;
inline constexpr unsigned metadata_slot = 5;
inline constexpr unsigned span_name_slot = 0;
inline constexpr unsigned value_name_slot = 5;

// Indexes into `layouts`.
namespace layout_of {
enum : unsigned {
  holder,  // also the Event of a span
  allocation_holder,
  debug_holder,
  named_span,
  numbered_delegate,
  named_delegate,
  numbered_delegate_with_metadata,
  named_delegate_with_metadata,
  allocation,
  numbered_debug,
  named_debug,
  value,  // plus a value_kind
  scalar = value + 7,
  tensor,
  run,  // plus 1 with events, plus 2 with allocators
  count = run + 4
};
}  // namespace layout_of

inline constexpr size_t identity_at = offsetof(profile_event, identity);
inline constexpr size_t metadata_at = offsetof(profile_event, metadata);
inline constexpr table_layout bare_span = profile_base(metadata_at);
inline constexpr table_layout full_span =
    profile_base(sizeof(profile_event)).with_link(metadata_slot, metadata_at);
inline constexpr table_layout null_value = table_layout(sizeof(value))
                                               .with(0, offsetof(value, kind))
                                               .with_link(7, offsetof(value, output));

inline constexpr table_layout layouts[layout_of::count] = {
    table_layout(sizeof(holder)).with_link(0, offsetof(holder, content)),
    table_layout(sizeof(holder)).with_link(1, offsetof(holder, content)),
    table_layout(sizeof(holder)).with_link(2, offsetof(holder, content)),
    bare_span.with_link(span_name_slot, identity_at),
    bare_span.with(delegate_number_slot, identity_at),
    bare_span.with_link(delegate_name_slot, identity_at),
    full_span.with(delegate_number_slot, identity_at),
    full_span.with_link(delegate_name_slot, identity_at),
    table_layout(sizeof(allocation_event))
        .with(0, offsetof(allocation_event, allocator))
        .with(1, offsetof(allocation_event, size)),
    debug_base.with(delegate_number_slot, offsetof(debug_event, delegate)),
    debug_base.with_link(delegate_name_slot, offsetof(debug_event, delegate)),
    null_value,
    null_value.with_link(3, offsetof(value, content)),
    null_value.with_link(6, offsetof(value, content)),
    null_value.with_link(4, offsetof(value, content)),
    null_value.with_link(5, offsetof(value, content)),
    null_value.with_link(1, offsetof(value, content)),
    null_value.with_link(2, offsetof(value, content)),
    table_layout(sizeof(scalar)).with(0, offsetof(scalar, bits)),
    table_layout(sizeof(tensor))
        .with(0, offsetof(tensor, type))
        .with_link(1, offsetof(tensor, sizes))
        .with_link(2, offsetof(tensor, strides))
        .with(3, offsetof(tensor, offset)),
    run_base,
    run_base.with_link(3, offsetof(run_data, events)),
    run_base.with_link(2, offsetof(run_data, allocators)),
    run_base.with_link(3, offsetof(run_data, events)).with_link(2, offsetof(run_data, allocators)),
};

}  // namespace flatring::detail::etdump
