// SPDX-License-Identifier: MIT
//
// The kinds of event that a config can name. See docs/reference/configuration.md.
//
// The ways out have no code for a kind that the config leaves out, and a call that would log one
// does not compile.
#pragma once

#include <stdint.h>

namespace flatring::kinds {

inline constexpr uint32_t spans = 0;  // every config has these
inline constexpr uint32_t runs = 1U << 0;
inline constexpr uint32_t delegate_spans = 1U << 1;
// log_span() and log_delegate(). Without this, a span that needs two slots for another reason is
// still recorded, but an ETDump has it only in its supplement.
inline constexpr uint32_t long_spans = 1U << 2;
inline constexpr uint32_t allocations = 1U << 3;
inline constexpr uint32_t scalars = 1U << 4;
inline constexpr uint32_t tensors = 1U << 5;
inline constexpr uint32_t tensor_lists = 1U << 6;
inline constexpr uint32_t instants = 1U << 7;
inline constexpr uint32_t system = 1U << 8;  // regions, dispatches, copies and counters
inline constexpr uint32_t tasks = 1U << 9;   // tasks, interrupts and chains
inline constexpr uint32_t all = UINT32_MAX;

}  // namespace flatring::kinds

namespace flatring::detail {

inline constexpr uint32_t value_kinds = kinds::scalars | kinds::tensors | kinds::tensor_lists;

constexpr bool has_any(uint32_t named, uint32_t wanted) noexcept { return (named & wanted) != 0; }

// A call names its kind with `require_kind<Config::kinds, kinds::...>();`.
template <uint32_t Named, uint32_t Kind>
constexpr void require_kind() noexcept {
  constexpr uint32_t missing = Kind & ~Named;
  static_assert(missing != kinds::runs, "flatring: add kinds::runs to the config's kinds");
  static_assert(missing != kinds::delegate_spans,
                "flatring: add kinds::delegate_spans to the config's kinds");
  static_assert(missing != kinds::long_spans,
                "flatring: add kinds::long_spans to the config's kinds");
  static_assert(missing != kinds::allocations,
                "flatring: add kinds::allocations to the config's kinds");
  static_assert(missing != kinds::scalars, "flatring: add kinds::scalars to the config's kinds");
  static_assert(missing != kinds::tensors, "flatring: add kinds::tensors to the config's kinds");
  static_assert(missing != kinds::tensor_lists,
                "flatring: add kinds::tensor_lists to the config's kinds");
  static_assert(missing != kinds::instants, "flatring: add kinds::instants to the config's kinds");
  static_assert(missing != kinds::system, "flatring: add kinds::system to the config's kinds");
  static_assert(missing != kinds::tasks, "flatring: add kinds::tasks to the config's kinds");
}

}  // namespace flatring::detail
