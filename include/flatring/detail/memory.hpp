// SPDX-License-Identifier: MIT
//
// Words, slots, and the few ways in which the library touches raw memory.
//
// The loops here stay loops: a call to memcpy or memset would pull a C library into the firmware.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "compiler.hpp"

namespace flatring::detail {

// The 16-byte unit of a page. Every record fills a whole number of slots.
struct FLATRING_DETAIL_MAY_ALIAS slot {
  uint32_t words[4];
};
inline constexpr uint32_t slot_bytes = sizeof(slot);

// std::conditional, which bare toolchains lack.
template <bool First, class A, class B>
struct choose {
  using type = A;
};
template <class A, class B>
struct choose<false, A, B> {
  using type = B;
};

// std::is_same, likewise.
template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <class T>
constexpr T smaller(T a, T b) noexcept {
  return a < b ? a : b;
}

// `step` is a power of two.
template <class T>
constexpr T round_up(T size, uint32_t step) noexcept {
  return (size + (step - 1)) & ~static_cast<T>(step - 1);
}

// 2^32 divided by the golden ratio. The high bits of a product with it make a good hash.
inline constexpr uint32_t hash_multiplier = 0x9E3779B1;

// Stores before this are made before stores after it, as a debugger or a fault handler sees them.
FLATRING_DETAIL_INLINE void keep_order() noexcept { __asm__ volatile("" ::: "memory"); }

// The T that lies `offset` bytes into suitably aligned memory. T is a byte, or a struct that is
// marked FLATRING_DETAIL_MAY_ALIAS.
template <class T>
FLATRING_DETAIL_INLINE T* at_offset(void* memory, size_t offset = 0) noexcept {
  static_assert(sizeof(T) == 1 || __is_class(T),
                "flatring: use load_word() or store_word(); a pointer to a number may not alias");
  return static_cast<T*>(static_cast<void*>(static_cast<uint8_t*>(memory) + offset));
}
template <class T>
FLATRING_DETAIL_INLINE const T* at_offset(const void* memory, size_t offset = 0) noexcept {
  return at_offset<T>(const_cast<void*>(memory), offset);
}

struct FLATRING_DETAIL_MAY_ALIAS raw_word {
  uint32_t value;
};

// The word that lies `offset` bytes into word-aligned memory, whatever type that memory has.
FLATRING_DETAIL_INLINE uint32_t load_word(const void* memory, size_t offset = 0) noexcept {
  return at_offset<raw_word>(memory, offset)->value;
}
FLATRING_DETAIL_INLINE void store_word(void* memory, size_t offset, uint32_t value) noexcept {
  at_offset<raw_word>(memory, offset)->value = value;
}

// The same as exactly one access. The compiler neither repeats it nor drops it, and never turns a
// loop of these into a call to the C library.
FLATRING_DETAIL_INLINE uint32_t load_word_once(const void* memory, size_t offset) noexcept {
  return at_offset<volatile raw_word>(memory, offset)->value;
}
FLATRING_DETAIL_INLINE void store_word_once(void* memory, size_t offset, uint32_t value) noexcept {
  at_offset<volatile raw_word>(memory, offset)->value = value;
}

// `memory` is word-aligned and `bytes` a multiple of four.
FLATRING_DETAIL_INLINE void zero_words(void* memory, size_t bytes) noexcept {
  for (size_t index = 0; index != bytes / 4; ++index) store_word_once(memory, 4 * index, 0);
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
#ifdef __thumb__
  __asm__ volatile("ldm %1!, {r0-r3}\n stm %0!, {r0-r3}\n ldm %1!, {r0-r3}\n stm %0!, {r0-r3}"
                   : "+l"(target), "+l"(source)
                   :
                   : "r0", "r1", "r2", "r3", "memory");
#else
  copy_slot(target++, source++);
  copy_slot(target++, source);
#endif
  return target;
}

// Both sides are word-aligned. On Armv7-M and later, a slot takes two machine instructions.
FLATRING_DETAIL_INLINE void copy_slots(void* to, const void* from, size_t count) noexcept {
  auto* target = static_cast<slot*>(to);
  const auto* source = static_cast<const slot*>(from);
#if defined(__thumb2__) && FLATRING_ENABLED
  if (!__builtin_constant_p(count) || count > 2) {
    // Copies an odd slot first, then pairs. It avoids r7, r9 and r11, which a build may reserve.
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

// Copies at any alignment, and makes no unaligned access.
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

FLATRING_DETAIL_INLINE uintptr_t address_of(const void* memory) noexcept {
  return reinterpret_cast<uintptr_t>(memory);
}

}  // namespace flatring::detail
