// SPDX-License-Identifier: MIT
//
// The digest of word-aligned float32, tuned. It equals digest_of(), bit for bit, and likewise uses
// no floating-point instruction. One pass finds the checksum and the range, and one the sum.
#pragma once

#include "../../../format/digest.hpp"
#include "helium.hpp"

namespace flatring::detail {

inline constexpr uint32_t float_sign = 0x80000000;
inline constexpr uint32_t float_infinity = 0x7F800000;

// All ones for a negative word, and otherwise 0.
FLATRING_DETAIL_INLINE uint32_t sign_mask(uint32_t bits) noexcept { return 0 - (bits >> 31); }

// As signed integers, these sort as the floats do. Applied to a key, it gives the bits back.
FLATRING_DETAIL_INLINE uint32_t order_key(uint32_t bits) noexcept {
  return bits ^ sign_mask(bits) >> 1;
}

// The keys of the finite elements so far.
struct key_range {
  uint32_t least = 0;
  uint32_t width = 0;  // 0 while there is none

  FLATRING_DETAIL_INLINE uint32_t greatest() const noexcept { return least + width - 1; }
  FLATRING_DETAIL_INLINE bool holds(uint32_t key) const noexcept { return key - least < width; }

  // It does not hold the key yet.
  FLATRING_DETAIL_INLINE void widen(uint32_t key) noexcept {
    if (width == 0) {
      least = key;
      width = 1;
    } else if (static_cast<int32_t>(key) < static_cast<int32_t>(least)) {
      width += least - key;
      least = key;
    } else {
      width = key - least + 1;
    }
  }
};

struct float_tally {
  uint32_t checksum = checksum_seed;
  key_range finite;
  uint32_t infinities = 0;  // bit 0 if there was a positive one, and bit 1 if a negative
};

// NaN and the infinities lie outside any finite range, so one test covers all that is rare.
FLATRING_DETAIL_INLINE void tally_float(float_tally& tally, tensor_digest& digest,
                                        uint32_t bits) noexcept {
  if (bits == float_sign) bits = 0;
  if (__builtin_expect(!tally.finite.holds(order_key(bits)), 0)) {
    const uint32_t magnitude = bits & ~float_sign;
    if (magnitude < float_infinity) {
      tally.finite.widen(order_key(bits));
    } else if (magnitude == float_infinity) {
      ++digest.infinity_count;
      tally.infinities |= 1 + (bits >> 31);
    } else {
      ++digest.nan_count;
      bits = UINT32_MAX;
    }
  }
  tally.checksum = checksum_step(tally.checksum, bits);
}

// An element's part in the sum, where `above` is the largest finite exponent field plus 1. With
// that between these limits, the shift makes 0 of zeros, subnormals, NaN and the infinities.
inline constexpr uint32_t least_above = 33;
inline constexpr uint32_t greatest_above = 254;

FLATRING_DETAIL_INLINE int64_t term_of(uint32_t bits, uint32_t above) noexcept {
  const uint32_t shift = above - (bits >> 23 & 0xFF);
  uint32_t term = bits << 8 | float_sign;
#ifdef __thumb2__
  // Arm shifts by the low byte of a register, and gives 0 from 32 up. A multiplication by 1 or -1
  // then adds the term to both words of the sum in one instruction.
  __asm__("lsr %0, %0, %1" : "+r"(term) : "r"(shift));
  uint32_t factor = sign_mask(bits) | 1;
  __asm__("" : "+r"(factor));
  return int64_t{static_cast<int32_t>(term)} * static_cast<int32_t>(factor);
#else
  term = shift < 32 ? term >> shift : 0;
  return static_cast<int32_t>((term ^ sign_mask(bits)) - sign_mask(bits));
#endif
}

#ifdef __ARM_FEATURE_MVE

// Tallies whole vectors, and returns their end. Leaves all to the caller if one is not finite.
FLATRING_DETAIL_INLINE const uint8_t* tally_vectors(float_tally& tally, const uint8_t* start,
                                                    uint32_t count) noexcept {
  if (count < 4) return start;
  const uint8_t* const end = start + count / 4 * slot_bytes;
  const helium::vector one = helium::each(1);
  const helium::vector zero = helium::each(0);
  helium::vector least = helium::each(UINT32_MAX);
  helium::vector greatest = zero;
  helium::vector greatest_signed = helium::each(float_sign);
  uint32_t checksum = checksum_seed;
  const uint8_t* at = start;
  do {
    helium::vector bits = helium::load(at);
    const helium::vector is_not_zero = helium::least(helium::shift_left<1>(bits), one);
    bits = helium::bit_and(bits, helium::subtract(zero, is_not_zero));  // -0 becomes 0
    least = helium::least(least, bits);
    greatest = helium::greatest(greatest, bits);
    greatest_signed = helium::greatest_signed(greatest_signed, bits);
    checksum = checksum_step(checksum_step(checksum, bits[0]), bits[1]);
    checksum = checksum_step(checksum_step(checksum, bits[2]), bits[3]);
  } while ((at += slot_bytes) != end);

  // The ends of the range are among these: nearest to 0, most negative and most positive.
  uint32_t ends[] = {UINT32_MAX, 0, float_sign};
  helium::lower_to_least(ends[0], least);
  helium::raise_to_greatest(ends[1], greatest);
  helium::raise_to_greatest_signed(ends[2], greatest_signed);
  if ((ends[1] & ~float_sign) >= float_infinity || (ends[2] & ~float_sign) >= float_infinity) {
    return start;
  }
  for (const uint32_t bits : ends) {
    if (!tally.finite.holds(order_key(bits))) tally.finite.widen(order_key(bits));
  }
  tally.checksum = checksum;
  return end;
}

// term_of() on whole vectors. Returns their end.
FLATRING_DETAIL_INLINE const uint8_t* sum_vectors(int64_t& sum, const uint8_t* at, uint32_t count,
                                                  uint32_t above) noexcept {
  const uint8_t* const end = at + count / 4 * slot_bytes;
  const helium::vector aboves = helium::each(above);
  const helium::vector all_bits = helium::each(32);
  const helium::vector zero = helium::each(0);
  const helium::vector leading_one = helium::each(float_sign);
  for (; at != end; at += slot_bytes) {
    const helium::vector bits = helium::load(at);
    const helium::vector field = helium::shift_right<24>(helium::shift_left<1>(bits));
    const helium::vector shift = helium::least(helium::subtract(aboves, field), all_bits);
    const helium::vector term = helium::shift_left(
        helium::bit_or(helium::shift_left<8>(bits), leading_one), helium::subtract(zero, shift));
    const helium::vector signs = helium::signs(bits);
    helium::add_signed_to(sum, helium::subtract(helium::bit_xor(term, signs), signs));
  }
  return end;
}

#else

FLATRING_DETAIL_INLINE const uint8_t* tally_vectors(float_tally& /*tally*/, const uint8_t* start,
                                                    uint32_t /*count*/) noexcept {
  return start;
}
FLATRING_DETAIL_INLINE const uint8_t* sum_vectors(int64_t& /*sum*/, const uint8_t* at,
                                                  uint32_t /*count*/, uint32_t /*above*/) noexcept {
  return at;
}

#endif

// Calls take(bits) for each word, two at a turn of the loop.
template <class Take>
FLATRING_DETAIL_INLINE void for_each_word(const uint8_t* at, const uint8_t* end,
                                          Take take) noexcept {
  if ((end - at) % 8 != 0) {
    take(load_word(at));
    at += 4;
  }
  if (at == end) return;
  do {
    take(load_word(at));
    take(load_word(at, 4));
  } while ((at += 8) != end);
}

// Sets the digest's range. Returns the largest finite exponent field, which is at least 1.
FLATRING_DETAIL_INLINE uint32_t store_range(tensor_digest& digest,
                                            const float_tally& tally) noexcept {
  const bool has_finite = tally.finite.width != 0;
  uint32_t least = has_finite ? order_key(tally.finite.least) : 0;
  uint32_t greatest = has_finite ? order_key(tally.finite.greatest()) : 0;
  const uint32_t field = (least << 1 > greatest << 1 ? least : greatest) >> 23 & 0xFF;
  if ((tally.infinities & 1) != 0) greatest = float_infinity;
  if ((tally.infinities & 2) != 0) least = float_sign | float_infinity;
  if (!has_finite && tally.infinities == 1) least = greatest;
  if (!has_finite && tally.infinities == 2) greatest = least;
  digest.minimum = least;
  digest.maximum = greatest;
  return field != 0 ? field : 1;
}

// `digest` is that of no elements so far. `count` is not 0. Flattened as digest_bytes() is.
__attribute__((noinline, flatten)) inline void digest_float32(tensor_digest& digest,
                                                              const uint8_t* start,
                                                              uint32_t count) noexcept {
  const uint8_t* const end = start + size_t{count} * 4;
  float_tally tally;
  for_each_word(tally_vectors(tally, start, count), end,
                [&](uint32_t bits) { tally_float(tally, digest, bits); });
  digest.checksum = tally.checksum;
  const uint32_t largest = store_range(digest, tally);

  const uint32_t above = largest + 1;
  uint32_t left = count;
  if (above >= least_above && above <= greatest_above) {
    int64_t sum = 0;
    for_each_word(sum_vectors(sum, start, count, above), end,
                  [&](uint32_t bits) { sum += term_of(bits, above); });
    digest.sum = static_cast<uint64_t>(sum);
    left = 0;
  } else if (tally.finite.least == 0 && tally.finite.width <= 1) {
    left = 0;  // every finite element is 0
  }
  sum_floats(digest, start, left, 4, format_of(dtype::float32), largest);  // sets the exponent
}

}  // namespace flatring::detail
