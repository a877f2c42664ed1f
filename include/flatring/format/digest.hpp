// SPDX-License-Identifier: MIT
//
// A tensor's digest: what stands in for its elements when they do not fit.
// docs/reference/formats.md defines each field. Captures store them, so that never changes.
//
// Only the checksum depends on the order of the elements.
// Context: any. Cost: one pass over integers, two over floats, with integer arithmetic only.
// Multiplications and variable shifts are 32 bits wide, so no target needs a run-time helper.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "vocabulary.hpp"

namespace flatring::detail {

struct tensor_digest {
  uint32_t checksum;
  uint32_t nan_count;
  uint64_t minimum;  // the bits of the least element that is not NaN; 0 if there is none
  uint64_t maximum;
  uint64_t sum;  // of the finite elements, in units of 2^sum_exponent, modulo 2^64
  int32_t sum_exponent;
  uint32_t infinity_count;
};
static_assert(sizeof(tensor_digest) == 40);

enum class number_kind : uint8_t {
  unsigned_integer,
  signed_integer,
  ieee_float,
  finite_float,         // no infinities; NaN has every exponent and fraction bit set
  unsigned_zero_float,  // no infinities; NaN has the bits of -0; the bias is one higher
};

struct alignas(2) number_format {  // aligned, so that no copy calls memcpy
  number_kind kind;
  uint8_t exponent_bits;

  constexpr bool is_float() const noexcept { return exponent_bits != 0; }
  constexpr int32_t bias() const noexcept {
    return (int32_t{1} << (exponent_bits - 1)) - (kind == number_kind::unsigned_zero_float ? 0 : 1);
  }
};

template <dtype... Types>
constexpr bool is_one_of(dtype type) noexcept {
  constexpr uint32_t members = ((uint32_t{1} << static_cast<uint32_t>(Types)) | ...);
  const auto index = static_cast<uint32_t>(type);
  return index < 32 && (members >> index & 1) != 0;
}

// Packed and opaque dtypes count as unsigned integers. This is not a switch statement, because on
// Cortex-M0 that compiles to a library call.
constexpr number_format format_of(dtype type) noexcept {
  if (is_one_of<dtype::int8, dtype::int16, dtype::int32, dtype::int64, dtype::qint8, dtype::qint32>(
          type)) {
    return {number_kind::signed_integer, 0};
  }
  if (is_one_of<dtype::float32, dtype::bfloat16>(type)) return {number_kind::ieee_float, 8};
  if (is_one_of<dtype::float16, dtype::float8_e5m2>(type)) return {number_kind::ieee_float, 5};
  if (is_one_of<dtype::float64>(type)) return {number_kind::ieee_float, 11};
  if (is_one_of<dtype::float8_e4m3fn>(type)) return {number_kind::finite_float, 4};
  if (is_one_of<dtype::float8_e5m2fnuz>(type)) return {number_kind::unsigned_zero_float, 5};
  if (is_one_of<dtype::float8_e4m3fnuz>(type)) return {number_kind::unsigned_zero_float, 4};
  return {number_kind::unsigned_integer, 0};
}

inline constexpr uint32_t checksum_seed = 0x811C9DC5;

// One-to-one in each argument, so a single changed word always changes the final checksum.
constexpr uint32_t checksum_step(uint32_t checksum, uint32_t word) noexcept {
  const uint32_t product = (checksum ^ word) * 0x9E3779B1U;
  return product ^ (product >> 15);
}

// One little-endian element of 1, 2, 4 or 8 bytes.
struct element_bits {
  uint32_t low = 0;   // the first four bytes, or all of them
  uint32_t top = 0;   // the last four, or all of them, moved up so that the sign is bit 31
  uint32_t rest = 0;  // the bits that are not in `top`

  element_bits(const uint8_t* bytes, uint32_t size) noexcept {
    for (uint32_t index = 0; index < size; ++index) {
      rest = rest >> 8 | top << 24;
      top = top >> 8 | uint32_t{bytes[index]} << 24;
    }
    low = size == 8 ? rest : top >> (32 - 8 * size);
  }

  bool negative() const noexcept { return (top >> 31) != 0; }
};

// A float taken apart. Its magnitude is significand * 2^(exponent - bias - 30), rounded down.
struct float_parts {
  uint32_t exponent;
  uint32_t significand;
  bool is_nan;
  bool is_infinite = false;

  float_parts(const element_bits& bits, number_format format) noexcept {
    const uint32_t width = format.exponent_bits;
    const uint32_t fraction = bits.top << (1 + width) | bits.rest >> (31 - width);
    const uint32_t field = bits.top << 1 >> (32 - width);
    exponent = field != 0 ? field : 1;
    significand = (field != 0 ? uint32_t{1} << 30 : 0) | fraction >> 2;
    if (format.kind == number_kind::ieee_float) {
      const bool special = field + 1 == uint32_t{1} << width;
      is_nan = special && (fraction | bits.rest) != 0;
      is_infinite = special && !is_nan;
    } else {
      is_nan =
          format.kind == number_kind::finite_float ? (bits.low | 0x80) == 0xFF : bits.low == 0x80;
    }
  }
};

// The common case, kept in registers. `count` is not 0.
inline void digest_byte_integers(tensor_digest& digest, const uint8_t* bytes, size_t count,
                                 bool is_signed) noexcept {
  const int32_t sign = is_signed ? 0x80 : 0;
  uint32_t checksum = checksum_seed;
  int32_t least = 0xFF;
  int32_t greatest = -0x80;
  int64_t sum = 0;
  for (const uint8_t* const end = bytes + count; bytes != end; ++bytes) {
    const int32_t value = (*bytes ^ sign) - sign;
    checksum = checksum_step(checksum, *bytes);
    sum += value;
    if (value < least) least = value;
    if (value > greatest) greatest = value;
  }
  digest.checksum = checksum;
  digest.minimum = static_cast<uint8_t>(least);
  digest.maximum = static_cast<uint8_t>(greatest);
  digest.sum = static_cast<uint64_t>(sum);
}

// Everything but the sum of floats. Returns their largest finite exponent.
inline uint32_t digest_elements(tensor_digest& digest, const uint8_t* bytes, size_t count,
                                uint32_t size, number_format format) noexcept {
  const bool is_signed = format.kind != number_kind::unsigned_integer;
  uint64_t least = UINT64_MAX;
  uint64_t greatest = 0;
  uint32_t largest_exponent = 1;
  for (; count != 0; --count, bytes += size) {
    element_bits bits(bytes, size);
    uint64_t order_flip = is_signed ? uint64_t{1} << 63 : 0;  // makes the bits sort as the values
    if (format.is_float()) {
      const float_parts parts(bits, format);
      if (parts.is_nan) {  // processors disagree on its sign and payload
        ++digest.nan_count;
        digest.checksum = checksum_step(digest.checksum, UINT32_MAX);
        continue;
      }
      if (parts.is_infinite) {
        ++digest.infinity_count;
      } else if (parts.exponent > largest_exponent) {
        largest_exponent = parts.exponent;
      }
      if ((bits.top << 1 | bits.rest) == 0) bits.top = bits.low = 0;  // -0 equals 0
      if (bits.negative()) order_flip = UINT64_MAX;
    }
    digest.checksum = checksum_step(digest.checksum, bits.low);
    uint64_t stored = bits.low;
    uint64_t extension = 0;
    if (size == 8) {
      digest.checksum = checksum_step(digest.checksum, bits.top);
      stored |= uint64_t{bits.top} << 32;
    } else if (is_signed && bits.negative()) {
      extension = uint64_t{UINT32_MAX} << 32 | ~(UINT32_MAX >> (32 - 8 * size));
    }
    if (!format.is_float()) digest.sum += stored | extension;
    const uint64_t order = (uint64_t{bits.top} << 32 | bits.rest) ^ order_flip;
    if (order <= least) {
      least = order;
      digest.minimum = stored;
    }
    if (order >= greatest) {
      greatest = order;
      digest.maximum = stored;
    }
  }
  return largest_exponent;
}

// Cuts each term to one scale before adding, so the sum is the same in any order. A term has
// 31 bits: 2^32 of them cannot overflow.
inline void sum_floats(tensor_digest& digest, const uint8_t* bytes, size_t count, uint32_t size,
                       number_format format, uint32_t largest_exponent) noexcept {
  for (; count != 0; --count, bytes += size) {
    const element_bits bits(bytes, size);
    const float_parts parts(bits, format);
    const uint32_t shift = largest_exponent - parts.exponent;
    if (parts.is_nan || parts.is_infinite || shift > 30) continue;
    const auto term = static_cast<int32_t>(parts.significand >> shift);
    digest.sum += static_cast<uint64_t>(int64_t{bits.negative() ? -term : term});
  }
  digest.sum_exponent = static_cast<int32_t>(largest_exponent) - format.bias() - 30;
}

// `data` holds `count` elements of a known dtype, at any alignment.
inline tensor_digest digest_of(dtype type, const void* data, size_t count) noexcept {
  tensor_digest digest;  // field by field: compilers clear a whole struct with memset
  digest.checksum = checksum_seed;
  digest.nan_count = digest.infinity_count = 0;
  digest.minimum = digest.maximum = digest.sum = 0;
  digest.sum_exponent = 0;
  const auto* const bytes = static_cast<const uint8_t*>(data);
  const uint32_t size = element_bytes(type);
  const number_format format = format_of(type);
  if (count == 0 || size == 0) return digest;
  if (size == 1 && !format.is_float()) {
    digest_byte_integers(digest, bytes, count, format.kind == number_kind::signed_integer);
    return digest;
  }
  const uint32_t largest_exponent = digest_elements(digest, bytes, count, size, format);
  if (format.is_float()) sum_floats(digest, bytes, count, size, format, largest_exponent);
  return digest;
}

}  // namespace flatring::detail
