// SPDX-License-Identifier: MIT
//
// Words, slots and the few ways in which the rings touch memory.
//
// The loops here stay loops: a call to memcpy or memset would pull a C library into the firmware.
#pragma once

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

// The one switch. At 0, every call and macro compiles to nothing.
#ifndef FLATRING_ENABLED
#define FLATRING_ENABLED 1
#endif

// Without optimisation, forced inlining would only make copies.
#ifdef __OPTIMIZE__
#define FLATRING_DETAIL_INLINE __attribute__((always_inline)) inline
#else
#define FLATRING_DETAIL_INLINE inline
#endif
#define FLATRING_DETAIL_MAY_ALIAS __attribute__((may_alias))

// Kept out of line, so that call sites stay small; inlined, and so removed, when tracing is off.
#if FLATRING_ENABLED
#define FLATRING_DETAIL_OUTLINE __attribute__((noinline)) inline
#else
#define FLATRING_DETAIL_OUTLINE FLATRING_DETAIL_INLINE
#endif

// The hot path: in line for speed, shared when the build optimises for size.
#ifdef __OPTIMIZE_SIZE__
#define FLATRING_DETAIL_HOT FLATRING_DETAIL_OUTLINE
#else
#define FLATRING_DETAIL_HOT FLATRING_DETAIL_INLINE
#endif

static_assert(__cplusplus >= 201703L, "flatring: compile as C++17 or later");
static_assert(CHAR_BIT == 8, "flatring: the formats need 8-bit bytes");
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "flatring: build for little-endian");

namespace flatring::detail {

inline constexpr bool enabled = FLATRING_ENABLED != 0;

using any_word FLATRING_DETAIL_MAY_ALIAS = uint32_t;

// The unit of a page ring.
struct FLATRING_DETAIL_MAY_ALIAS slot {
  uint32_t words[4];
};
inline constexpr uint32_t slot_bytes = sizeof(slot);

template <bool First, class A, class B>
struct choose {
  using type = A;
};
template <class A, class B>
struct choose<false, A, B> {
  using type = B;
};

template <class T>
constexpr T smaller(T a, T b) noexcept {
  return a < b ? a : b;
}

// `step` is a power of two.
template <class T>
constexpr T round_up(T size, uint32_t step) noexcept {
  return (size + (step - 1)) & ~static_cast<T>(step - 1);
}

// Stores before this are made before stores after it, as a debugger or a fault handler sees them.
FLATRING_DETAIL_INLINE void keep_order() noexcept { __asm__ volatile("" ::: "memory"); }

// `memory` is word-aligned and `bytes` a multiple of four.
FLATRING_DETAIL_INLINE void zero_words(void* memory, size_t bytes) noexcept {
  auto* const words = static_cast<volatile any_word*>(memory);
  for (size_t index = 0; index != bytes / 4; ++index) words[index] = 0;
}

// Both sides are word-aligned.
FLATRING_DETAIL_INLINE void copy_slot(slot* to, const slot* from) noexcept {
#ifdef __arm__
  *to = *from;  // one load-multiple and one store-multiple; elsewhere this may call memcpy
#else
  to->words[0] = from->words[0];
  to->words[1] = from->words[1];
  to->words[2] = from->words[2];
  to->words[3] = from->words[3];
#endif
  keep_order();
}

// Copies two slots. Returns the end of the copy.
FLATRING_DETAIL_INLINE slot* copy_slot_pair(void* to, const void* from) noexcept {
  auto* target = static_cast<slot*>(to);
  const auto* source = static_cast<const slot*>(from);
#ifdef __thumb2__
  __asm__ volatile("ldm %1!, {r0-r3}\n stm %0!, {r0-r3}\n ldm %1!, {r0-r3}\n stm %0!, {r0-r3}"
                   : "+r"(target), "+r"(source)
                   :
                   : "r0", "r1", "r2", "r3", "memory");
#else
  copy_slot(target++, source++);
  copy_slot(target++, source);
#endif
  return target;
}

// Both sides are word-aligned. Two instructions for each slot on Armv7-M and later.
FLATRING_DETAIL_INLINE void copy_slots(void* to, const void* from, size_t count) noexcept {
  auto* target = static_cast<slot*>(to);
  const auto* source = static_cast<const slot*>(from);
#if defined(__thumb2__) && FLATRING_ENABLED
  if (!__builtin_constant_p(count) || count > 2) {
    // r7, r9 and r11 may be reserved.
    __asm__ volatile(
        "lsrs %2, %2, #1\n"
        "itt cs\n"
        "ldmcs %1!, {r3-r6}\n"
        "stmcs %0!, {r3-r6}\n"
        "beq 2f\n"
        "1: ldm %1!, {r3-r6, r8, r10, r12, lr}\n"
        "stm %0!, {r3-r6, r8, r10, r12, lr}\n"
        "subs %2, %2, #1\n"
        "bne 1b\n"
        "2:"
        : "+r"(target), "+r"(source), "+r"(count)
        :
        : "r3", "r4", "r5", "r6", "r8", "r10", "r12", "lr", "cc", "memory");
    return;
  }
#endif
  for (const slot* const end = source + count; source != end;) copy_slot(target++, source++);
}

// Any alignment. Makes no unaligned access.
FLATRING_DETAIL_OUTLINE void copy_bytes(void* to, const void* from, size_t bytes) noexcept {
  size_t done = 0;
  if (((reinterpret_cast<uintptr_t>(to) | reinterpret_cast<uintptr_t>(from)) & 3) == 0) {
    copy_slots(to, from, bytes / slot_bytes);
    done = bytes - bytes % slot_bytes;
  }
  for (; done != bytes; ++done) {
    static_cast<volatile uint8_t*>(to)[done] = static_cast<const uint8_t*>(from)[done];
  }
}

// The T that lies `offset` bytes into suitably aligned memory.
template <class T>
FLATRING_DETAIL_INLINE T* at_offset(void* memory, size_t offset = 0) noexcept {
  return static_cast<T*>(static_cast<void*>(static_cast<uint8_t*>(memory) + offset));
}
template <class T>
FLATRING_DETAIL_INLINE const T* at_offset(const void* memory, size_t offset = 0) noexcept {
  return at_offset<T>(const_cast<void*>(memory), offset);
}

FLATRING_DETAIL_INLINE uintptr_t address_of(const void* memory) noexcept {
  return reinterpret_cast<uintptr_t>(memory);
}

}  // namespace flatring::detail
