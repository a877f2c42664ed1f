// SPDX-License-Identifier: MIT
//
// How an event is named.
#pragma once

#include "format/records.hpp"

namespace flatring {

namespace detail {
struct name_access;
}

// One of three things:
//   any C string, which is copied into the tracer's catalog the first time that it is seen;
//   FLATRING_NAME("literal"), which is recorded by address and costs neither time nor RAM;
//   the result of tracer::intern(), good for that tracer until it is attached again.
class event_name {
 public:
  constexpr event_name() noexcept = default;
  constexpr event_name(const char* text) noexcept
      : text_(text), ref_(text != nullptr ? to_copy : detail::no_name) {}

  constexpr bool is_set() const noexcept { return ref_ != detail::no_name; }

 private:
  friend struct detail::name_access;
  // These two marks cannot be mistaken for a stored name, whose low bits differ.
  static constexpr detail::name_ref to_copy = 2;
  static constexpr detail::name_ref by_address = 3;

  const char* text_ = nullptr;
  detail::name_ref ref_ = detail::no_name;
};

// What a delegate calls a part of its work: a number or a name, never both.
struct delegate_id {
  constexpr delegate_id(int32_t id) noexcept : number(id) {}
  constexpr delegate_id(const char* text) noexcept : name(text) {}
  constexpr delegate_id(event_name text, int32_t id = -1) noexcept : name(text), number(id) {}

  FLATRING_DETAIL_INLINE constexpr bool is_valid() const noexcept {
    return name.is_set() != (number != -1);
  }

  event_name name;
  int32_t number = -1;
};

namespace detail {

struct name_access {
  // `text` is word-aligned and static. Only FLATRING_NAME can promise that.
  static constexpr event_name literal(const char* text) noexcept {
    event_name name(text);
    name.ref_ = event_name::by_address;
    return name;
  }
  static constexpr event_name stored(name_ref ref) noexcept {
    event_name name;
    name.ref_ = ref;
    return name;
  }
  static constexpr bool needs_copy(event_name name) noexcept {
    return name.ref_ == event_name::to_copy;
  }
  static constexpr bool is_literal(event_name name) noexcept {
    return name.ref_ == event_name::by_address;
  }
  static constexpr const char* text(event_name name) noexcept { return name.text_; }
  static constexpr name_ref ref(event_name name) noexcept { return name.ref_; }
};

}  // namespace detail
}  // namespace flatring
