// SPDX-License-Identifier: MIT
//
// Copies a tensor's elements, which may lie at any address, to word-aligned memory.
//
// It reads no byte outside the source. It makes unaligned loads only where the compiler says that
// it would itself, so -mno-unaligned-access holds here too.
#pragma once

#include "../memory.hpp"

namespace flatring::detail {

// What is left of a copy. Each step below moves as much as its unit allows.
struct pending_copy {
  uint8_t* to;
  const uint8_t* from;
  uint32_t bytes;

  FLATRING_DETAIL_INLINE void advance(uint32_t done) noexcept {
    to += done;
    from += done;
    bytes -= done;
  }
};

// The source is word-aligned. The assembly avoids r7, r9 and r11, which a build may reserve.
FLATRING_DETAIL_INLINE void copy_aligned_blocks(pending_copy& copy) noexcept {
#if defined(__thumb2__)
  constexpr uint32_t block = 128;
#elif defined(__thumb__)
  constexpr uint32_t block = 64;
#else
  constexpr uint32_t block = 2 * slot_bytes;
#endif
  if (copy.bytes < block) return;
  const uint8_t* const end = copy.from + (copy.bytes & ~(block - 1));
  copy.bytes %= block;
  do {
#if defined(__thumb2__)
#define FLATRING_DETAIL_MOVE \
  "ldm %1!, {r3-r6, r8, r10, r12, lr}\n stm %0!, {r3-r6, r8, r10, r12, lr}\n"
    __asm__ volatile(
        FLATRING_DETAIL_MOVE FLATRING_DETAIL_MOVE FLATRING_DETAIL_MOVE FLATRING_DETAIL_MOVE
        : "+r"(copy.to), "+r"(copy.from)
        :
        : "r3", "r4", "r5", "r6", "r8", "r10", "r12", "lr", "memory");
#elif defined(__thumb__)
#define FLATRING_DETAIL_MOVE "ldm %1!, {r3-r6}\n stm %0!, {r3-r6}\n"
    __asm__ volatile(
        FLATRING_DETAIL_MOVE FLATRING_DETAIL_MOVE FLATRING_DETAIL_MOVE FLATRING_DETAIL_MOVE
        : "+l"(copy.to), "+l"(copy.from)
        :
        : "r3", "r4", "r5", "r6", "memory");
#else
    copy_slot_pair(copy.to, copy.from);
    copy.to += block;
    copy.from += block;
#endif
#undef FLATRING_DETAIL_MOVE
  } while (copy.from != end);
}

#if defined(__ARM_FEATURE_UNALIGNED) && defined(__thumb2__)

// Single loads take any address, though a load-multiple does not.
FLATRING_DETAIL_INLINE void copy_words(pending_copy& copy) noexcept {
  if (copy.bytes >= 32) {
    const uint8_t* const end = copy.from + (copy.bytes & ~uint32_t{31});
    copy.bytes %= 32;
    do {
      __asm__ volatile(
          "ldr r4, [%1, #4]\n ldr r5, [%1, #8]\n ldr r6, [%1, #12]\n ldr r8, [%1, #16]\n"
          "ldr r10, [%1, #20]\n ldr r12, [%1, #24]\n ldr lr, [%1, #28]\n ldr r3, [%1], #32\n"
          "stm %0!, {r3-r6, r8, r10, r12, lr}"
          : "+r"(copy.to), "+r"(copy.from)
          :
          : "r3", "r4", "r5", "r6", "r8", "r10", "r12", "lr", "memory");
    } while (copy.from != end);
  }
  for (; copy.bytes >= 4; copy.advance(4)) {
    uint32_t word = 0;
    __asm__ volatile("ldr %0, [%1]" : "=r"(word) : "r"(copy.from) : "memory");
    store_word_once(copy.to, 0, word);
  }
}

#else

// Makes each stored word of two neighbouring aligned ones. It starts `carried_bits` before `from`.
// Out of line, since a core with eight registers needs them all.
__attribute__((noinline)) inline void copy_shifted(uint8_t* to, const uint8_t* from,
                                                   const uint8_t* end,
                                                   uint32_t carried_bits) noexcept {
  uint32_t carried = 0;
  for (uint32_t back = 1; back <= carried_bits / 8; ++back) carried = carried << 8 | *(from - back);
  const uint32_t other_bits = 32 - carried_bits;
  do {
    const uint32_t word = load_word(from);
    store_word_once(to, 0, carried | word << carried_bits);
    carried = word >> other_bits;
    to += 4;
  } while ((from += 4) != end);
}

FLATRING_DETAIL_INLINE void copy_words(pending_copy& copy) noexcept {
  const auto ahead = static_cast<uint32_t>(0 - address_of(copy.from)) % 4;
  if (ahead == 0) {
    for (; copy.bytes >= 4; copy.advance(4)) store_word_once(copy.to, 0, load_word(copy.from));
  } else if (copy.bytes >= ahead + 4) {
    const uint32_t whole = (copy.bytes - ahead) & ~uint32_t{3};
    copy_shifted(copy.to, copy.from + ahead, copy.from + ahead + whole, 8 * ahead);
    copy.advance(whole);
  }
}

#endif

// `to` is word-aligned.
__attribute__((noinline)) inline void copy_elements(void* to, const void* from,
                                                    uint32_t bytes) noexcept {
  pending_copy copy = {static_cast<uint8_t*>(to), static_cast<const uint8_t*>(from), bytes};
  if (address_of(from) % 4 == 0) copy_aligned_blocks(copy);
  if (copy.bytes == 0) return;
  copy_words(copy);
  for (; copy.bytes != 0; copy.advance(1)) *static_cast<volatile uint8_t*>(copy.to) = *copy.from;
}

}  // namespace flatring::detail
