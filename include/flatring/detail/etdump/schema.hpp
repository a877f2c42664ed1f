// SPDX-License-Identifier: MIT
//
// ETDump's schema. Each table has a struct that it is assembled in, and one or more layouts that
// say which of the schema's fields it has. Every dump opens with the vtables of these layouts.
#pragma once

#include "../flatbuffer/table_layout.hpp"

namespace flatring::detail::etdump {

using flatbuffer::link;
using flatbuffer::table_layout;

// ETDump's numbers.
enum class value_kind : uint8_t { null, integer, boolean, float32, float64, tensor, tensor_list };

// A table with one link: an Allocator, a TensorList or an Event.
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
  uint32_t padding[3];  // to a power of two, so that counting runs needs no division
};

struct FLATRING_DETAIL_MAY_ALIAS profile_event {
  uint32_t vtable;
  uint32_t identity;  // a name, a delegate's number or a delegate's name, as the layout says
  int32_t instruction;
  int32_t chain;
  uint64_t start;
  uint64_t end;
  link metadata;
  link name;  // for a span with both a name and a delegate's id; in no shared layout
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
  uint32_t padding;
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
  uint32_t padding;
  uint64_t bits;
};

struct FLATRING_DETAIL_MAY_ALIAS tensor {
  uint32_t vtable;
  uint32_t type;
  link sizes;
  link strides;
  int64_t offset;
};

// The numbers that ETDump's schema gives to the fields of each table.
namespace event_field {
enum : unsigned { profile, allocation, debug };
}
namespace run_field {
enum : unsigned { name, bundled_input, allocators, events };
}
namespace profile_field {
enum : unsigned { name, chain, instruction, delegate_number, delegate_name, metadata, start, end };
}
namespace allocation_field {
enum : unsigned { allocator, size };
}
namespace debug_field {
enum : unsigned { chain, instruction, value, delegate_number, delegate_name, name };
}
namespace value_field {
enum : unsigned { kind, tensor, tensor_list, integer, float32, float64, boolean, output };
}
namespace scalar_field {
enum : unsigned { bits };
}
namespace tensor_field {
enum : unsigned { type, sizes, strides, offset };
}

// Indexes into `layouts`.
namespace layout_of {
enum : unsigned {
  holder,  // also the Event of a span, whose field has the same number
  allocation_holder,
  debug_holder,
  named_span,
  numbered_delegate,  // these four: see delegate_layout()
  named_delegate,
  numbered_delegate_with_metadata,
  named_delegate_with_metadata,
  allocation,
  numbered_debug,
  named_debug,
  first_value,  // one for each value_kind: see value_layout()
  scalar = first_value + 7,
  tensor,
  first_run,  // four: see run_layout()
  count = first_run + 4
};
}  // namespace layout_of

constexpr unsigned delegate_layout(bool by_name, bool has_metadata) noexcept {
  return layout_of::numbered_delegate + (by_name ? 1U : 0U) + (has_metadata ? 2U : 0U);
}
constexpr unsigned value_layout(value_kind kind) noexcept {
  return layout_of::first_value + static_cast<unsigned>(kind);
}
constexpr unsigned run_layout(bool has_events, bool has_allocators) noexcept {
  return layout_of::first_run + (has_events ? 1U : 0U) + (has_allocators ? 2U : 0U);
}

// The parts that several layouts have in common.
inline constexpr size_t identity_at = offsetof(profile_event, identity);
inline constexpr size_t metadata_at = offsetof(profile_event, metadata);
inline constexpr table_layout bare_span =
    table_layout(metadata_at)
        .with(profile_field::chain, offsetof(profile_event, chain))
        .with(profile_field::instruction, offsetof(profile_event, instruction))
        .with(profile_field::start, offsetof(profile_event, start))
        .with(profile_field::end, offsetof(profile_event, end));
inline constexpr table_layout span_with_metadata =
    bare_span.resized(sizeof(profile_event)).with_link(profile_field::metadata, metadata_at);
inline constexpr table_layout bare_debug =
    table_layout(sizeof(debug_event))
        .with(debug_field::chain, offsetof(debug_event, chain))
        .with(debug_field::instruction, offsetof(debug_event, instruction))
        .with_link(debug_field::value, offsetof(debug_event, value));
inline constexpr table_layout null_value =
    table_layout(sizeof(value))
        .with(value_field::kind, offsetof(value, kind))
        .with_link(value_field::output, offsetof(value, output));
inline constexpr table_layout bare_run =
    table_layout(sizeof(run_data))
        .with_link(run_field::name, offsetof(run_data, name))
        .with(run_field::bundled_input, offsetof(run_data, bundled_input));
inline constexpr table_layout run_with_events =
    bare_run.with_link(run_field::events, offsetof(run_data, events));

inline constexpr table_layout layouts[layout_of::count] = {
    table_layout(sizeof(holder)).with_link(event_field::profile, offsetof(holder, content)),
    table_layout(sizeof(holder)).with_link(event_field::allocation, offsetof(holder, content)),
    table_layout(sizeof(holder)).with_link(event_field::debug, offsetof(holder, content)),
    bare_span.with_link(profile_field::name, identity_at),
    bare_span.with(profile_field::delegate_number, identity_at),
    bare_span.with_link(profile_field::delegate_name, identity_at),
    span_with_metadata.with(profile_field::delegate_number, identity_at),
    span_with_metadata.with_link(profile_field::delegate_name, identity_at),
    table_layout(sizeof(allocation_event))
        .with(allocation_field::allocator, offsetof(allocation_event, allocator))
        .with(allocation_field::size, offsetof(allocation_event, size)),
    bare_debug.with(debug_field::delegate_number, offsetof(debug_event, delegate)),
    bare_debug.with_link(debug_field::delegate_name, offsetof(debug_event, delegate)),
    null_value,
    null_value.with_link(value_field::integer, offsetof(value, content)),
    null_value.with_link(value_field::boolean, offsetof(value, content)),
    null_value.with_link(value_field::float32, offsetof(value, content)),
    null_value.with_link(value_field::float64, offsetof(value, content)),
    null_value.with_link(value_field::tensor, offsetof(value, content)),
    null_value.with_link(value_field::tensor_list, offsetof(value, content)),
    table_layout(sizeof(scalar)).with(scalar_field::bits, offsetof(scalar, bits)),
    table_layout(sizeof(tensor))
        .with(tensor_field::type, offsetof(tensor, type))
        .with_link(tensor_field::sizes, offsetof(tensor, sizes))
        .with_link(tensor_field::strides, offsetof(tensor, strides))
        .with(tensor_field::offset, offsetof(tensor, offset)),
    bare_run,
    run_with_events,
    bare_run.with_link(run_field::allocators, offsetof(run_data, allocators)),
    run_with_events.with_link(run_field::allocators, offsetof(run_data, allocators)),
};

}  // namespace flatring::detail::etdump
