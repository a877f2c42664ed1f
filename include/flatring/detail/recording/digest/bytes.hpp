// SPDX-License-Identifier: MIT
//
// The digest of 8-bit integers, tuned. It equals digest_of(), bit for bit.
//
// The checksum is serial, and takes four instructions an element on Arm. The range and the sum go
// by whole registers where the core has Helium or the DSP instructions.
#pragma once

#include "../../../format/digest.hpp"
#include "helium.hpp"

namespace flatring::detail {

// Signed elements are taken with their top bit flipped, which makes them unsigned in the same
// order.
struct byte_tally {
  uint32_t flip;  // 0x80 or 0
  uint32_t checksum;
  uint32_t least;
  uint32_t greatest;
  uint32_t sum;

  FLATRING_DETAIL_INLINE void widen(uint32_t value) noexcept {
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
};

// One comparison tests both ends of the range, which can widen only 255 times. `at` is not `end`.
FLATRING_DETAIL_INLINE void tally_singly(byte_tally& tally, const uint8_t* at,
                                         const uint8_t* end) noexcept {
  uint32_t width = tally.greatest - tally.least;
  do {
    const uint32_t value = *at ^ tally.flip;
    tally.checksum = checksum_step(tally.checksum, *at);
    tally.sum += value;
    if (__builtin_expect(value - tally.least > width, 0)) {
      tally.widen(value);
      width = tally.greatest - tally.least;
    }
  } while (++at != end);
}

FLATRING_DETAIL_INLINE uint32_t checksum_of_byte(uint32_t checksum, uint32_t byte) noexcept {
  checksum = checksum_step(checksum, byte);
  __asm__("" : "+r"(checksum));  // GCC would reorder the steps, at the cost of an instruction
  return checksum;
}

FLATRING_DETAIL_INLINE uint32_t checksum_of_four(uint32_t checksum, uint32_t word) noexcept {
  checksum = checksum_of_byte(checksum, word & 0xFF);
  checksum = checksum_of_byte(checksum, word >> 8 & 0xFF);
  checksum = checksum_of_byte(checksum, word >> 16 & 0xFF);
  return checksum_of_byte(checksum, word >> 24);
}

// Each tally_groups() takes one or more whole groups. Those of several bytes are word-aligned.
#if defined(__ARM_FEATURE_MVE)

inline constexpr uint32_t byte_group = 16;

FLATRING_DETAIL_INLINE void tally_groups(byte_tally& tally, const uint8_t* at,
                                         const uint8_t* end) noexcept {
  const helium::vector flip = helium::each(tally.flip * 0x01010101);
  helium::vector least = helium::each(UINT32_MAX);
  helium::vector greatest = helium::each(0);
  uint32_t checksum = tally.checksum;
  do {
    const helium::vector values = helium::bit_xor(helium::load(at), flip);
    least = helium::least_bytes(least, values);
    greatest = helium::greatest_bytes(greatest, values);
    helium::add_bytes_to(tally.sum, values);
    checksum = checksum_of_four(checksum, load_word(at, 0));
    checksum = checksum_of_four(checksum, load_word(at, 4));
    checksum = checksum_of_four(checksum, load_word(at, 8));
    checksum = checksum_of_four(checksum, load_word(at, 12));
  } while ((at += byte_group) != end);
  tally.checksum = checksum;
  helium::lower_to_least_byte(tally.least, least);
  helium::raise_to_greatest_byte(tally.greatest, greatest);
}

#elif defined(__ARM_FEATURE_SIMD32) && defined(__thumb2__)

inline constexpr uint32_t byte_group = 8;

// Out of line, since the loop needs nearly every register.
__attribute__((noinline, flatten)) inline void tally_groups(byte_tally& tally, const uint8_t* at,
                                                            const uint8_t* end) noexcept {
  const uint32_t flip = tally.flip * 0x01010101;
  uint32_t checksum = tally.checksum;
  uint32_t sum = tally.sum;
  uint32_t least = UINT32_MAX;
  uint32_t greatest = 0;
  const auto take = [&](uint32_t word) {
    const uint32_t values = word ^ flip;
    uint32_t unused = 0;
    // usub8 compares four bytes at once, sel picks by the result, and usada8 adds all four.
    __asm__("usub8 %1, %3, %2\n sel %0, %2, %3"
            : "=r"(least), "=&r"(unused)
            : "r"(least), "r"(values)
            : "cc");
    __asm__("usub8 %1, %3, %2\n sel %0, %3, %2"
            : "=r"(greatest), "=&r"(unused)
            : "r"(greatest), "r"(values)
            : "cc");
    __asm__("usada8 %0, %1, %2, %0" : "+r"(sum) : "r"(values), "r"(0));
    checksum = checksum_of_four(checksum, word);
  };
  do {
    take(load_word(at, 0));
    take(load_word(at, 4));
  } while ((at += byte_group) != end);
  tally.checksum = checksum;
  tally.sum = sum;
  for (uint32_t shift = 0; shift != 32; shift += 8) {
    tally.widen(least >> shift & 0xFF);
    tally.widen(greatest >> shift & 0xFF);
  }
}

#else

inline constexpr uint32_t byte_group = 1;

FLATRING_DETAIL_INLINE void tally_groups(byte_tally& tally, const uint8_t* at,
                                         const uint8_t* end) noexcept {
  tally_singly(tally, at, end);
}

#endif

// Sets all but the counts and the exponent. `count` is not 0.
// Flattened, since -Os would otherwise make a call of each step of the checksum.
__attribute__((noinline, flatten)) inline void digest_bytes(tensor_digest& digest,
                                                            const uint8_t* at, uint32_t count,
                                                            bool is_signed) noexcept {
  // So many elements cannot overflow a sum of one word.
  constexpr uint32_t most = 4096;
  const uint32_t flip = is_signed ? 0x80 : 0;
  byte_tally tally = {flip, checksum_seed, *at ^ flip, *at ^ flip, 0};
  digest.sum = is_signed ? 0 - (uint64_t{count} << 7) : 0;
  while (count != 0) {
    uint32_t taken = smaller(count, most);
    tally.sum = 0;
    [[maybe_unused]] const auto ahead = static_cast<uint32_t>(0 - address_of(at)) % 4;
    if (byte_group == 1 || (ahead == 0 && taken >= byte_group)) {
      taken &= ~(byte_group - 1);
      tally_groups(tally, at, at + taken);
    } else {
      if (ahead != 0) taken = smaller(taken, ahead);
      tally_singly(tally, at, at + taken);
    }
    digest.sum += tally.sum;
    at += taken;
    count -= taken;
  }
  digest.checksum = tally.checksum;
  digest.minimum = tally.least ^ flip;
  digest.maximum = tally.greatest ^ flip;
}

}  // namespace flatring::detail
