// SPDX-License-Identifier: MIT
//
// What the definitions of the C functions share: the firmware's tracer, and C's opaque structs.
#pragma once

#include "../../../adapters/c.h"
#include "../../../tracer.hpp"

#if FLATRING_ENABLED && defined(FLATRING_C_TRACER)

// Outside flatring's namespaces, where a tracer's name could be hidden.
static FLATRING_DETAIL_INLINE auto& flatring_detail_c_tracer() noexcept {
  return FLATRING_C_TRACER;
}

namespace flatring::detail::c {

template <class Config>
Config config_of(const tracer<Config>& trace);
using c_config = decltype(config_of(flatring_detail_c_tracer()));

FLATRING_DETAIL_INLINE auto& c_recorder() noexcept {
  return tracer_access::recorder(flatring_detail_c_tracer());
}

constexpr flatring_status code(status outcome) noexcept { return static_cast<int>(outcome); }

// Every function exists whatever the config is, since C cannot know it. One whose feature is off
// refuses at run time, where its C++ namesake refuses to compile.
template <bool IsConfigured, class Call>
FLATRING_DETAIL_INLINE flatring_status if_configured([[maybe_unused]] Call call) noexcept {
  if constexpr (IsConfigured) {
    return code(call(flatring_detail_c_tracer()));
  } else {
    return code(c_recorder().refuse(status::invalid_argument));
  }
}

template <uint32_t Kind>
inline constexpr bool has_kind = has_any(c_config::kinds, Kind);

using span = decltype(flatring_detail_c_tracer().begin_span({}));

// The common span, with a literal name, sets only the start, identity and instruction of `state`.
// Any other span has no_name as the identity in `state`, and its real identity beside it.
struct stored_span {
  span state;
  uint32_t identity;
};

// C declares a span or a tensor as opaque room of the right size. C never reads that room, and the
// library reaches it only through this type.
template <class Content>
struct FLATRING_DETAIL_MAY_ALIAS in_room {
  Content content;
};

template <class Content, class Room>
FLATRING_DETAIL_INLINE Content& content_of(const Room* room) noexcept {
  static_assert(sizeof(Content) <= sizeof(Room));
  static_assert(alignof(Content) <= alignof(Room));
  return at_offset<in_room<Content> >(const_cast<Room*>(room))->content;
}

FLATRING_DETAIL_INLINE flatring_span* store(flatring_span* room, const span& begun) noexcept {
  content_of<stored_span>(room) = {begun, begun.identity};
  content_of<stored_span>(room).state.identity = no_name;
  return room;
}

FLATRING_DETAIL_INLINE span load(const flatring_span* room) noexcept {
  const stored_span& stored = content_of<stored_span>(room);
  const span& state = stored.state;
  if (state.identity != no_name) return {state.start, state.identity, state.instruction, 0, 0};
  return {state.start, stored.identity, state.instruction, state.flags, state.tracked};
}

}  // namespace flatring::detail::c

#endif
