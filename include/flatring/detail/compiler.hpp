// SPDX-License-Identifier: MIT
//
// The switch that compiles tracing out, and what the library asks of the compiler.
#pragma once

#include <limits.h>

// Define this as 0 for the whole program, and every call and macro compiles to nothing.
#ifndef FLATRING_ENABLED
#define FLATRING_ENABLED 1
#endif

// Always inlined, except in an unoptimised build, where that would only make copies.
#ifdef __OPTIMIZE__
#define FLATRING_DETAIL_INLINE __attribute__((always_inline)) inline
#else
#define FLATRING_DETAIL_INLINE inline
#endif

// Never inlined, so that call sites stay small. With tracing off it is inlined, and so removed.
#if FLATRING_ENABLED
#define FLATRING_DETAIL_OUTLINE __attribute__((noinline)) inline
#else
#define FLATRING_DETAIL_OUTLINE FLATRING_DETAIL_INLINE
#endif

// For each class and function whose code depends on FLATRING_ENABLED. With tracing off they get
// other symbols, so the linker never gives one file the code of a file with the other setting.
#if FLATRING_ENABLED
#define FLATRING_DETAIL_SWITCHED
#else
#define FLATRING_DETAIL_SWITCHED __attribute__((abi_tag("tracing_off")))
#endif

// For the hot path: inlined for speed, but shared when the build optimises for size.
#ifdef __OPTIMIZE_SIZE__
#define FLATRING_DETAIL_HOT FLATRING_DETAIL_OUTLINE
#else
#define FLATRING_DETAIL_HOT FLATRING_DETAIL_INLINE
#endif

// Lets a struct be laid over memory that is also used as other types. Put it on structs only: a
// type alias loses the attribute when it becomes a template argument.
#define FLATRING_DETAIL_MAY_ALIAS __attribute__((may_alias))

static_assert(__cplusplus >= 201703L, "flatring: compile as C++17 or later");
static_assert(CHAR_BIT == 8, "flatring: the formats need 8-bit bytes");
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "flatring: build for little-endian");

namespace flatring::detail {

inline constexpr bool enabled = FLATRING_ENABLED != 0;

// True where FLATRING_DETAIL_HOT functions are out of line.
#ifdef __OPTIMIZE_SIZE__
constexpr bool for_size = true;
#else
constexpr bool for_size = false;
#endif

}  // namespace flatring::detail
