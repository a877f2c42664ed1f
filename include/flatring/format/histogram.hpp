// SPDX-License-Identifier: MIT
//
// The durations of one name and instruction: exact total, minimum and maximum, and a histogram
// whose buckets widen as the range grows. See docs/reference/formats.md.
#pragma once

#include "../detail/memory.hpp"

namespace flatring::detail {

inline constexpr uint32_t histogram_buckets = 32;

// Several entries may share an identity and an instruction. A reader merges them.
struct FLATRING_DETAIL_MAY_ALIAS statistics_entry {
  // Bits of the tag.
  static constexpr uint32_t wide_number = 1;   // the identity is a delegate's number, as it is
  static constexpr uint32_t backend_time = 2;  // a delegate's or a dispatch's own times
  static constexpr uint32_t is_long = 4;       // durations of 2^32 ticks or more
  static constexpr uint32_t mixed_ticks = 8;   // across a sleep or a change of rate; only counted
  static constexpr uint32_t retired = 16;      // a count is at its limit, so a new entry goes on
  static constexpr uint32_t rate_shift = 8;    // the rest: an index into the table's clock rates

  uint32_t identity;  // the first word of a short_span
  int32_t instruction;
  uint32_t tag;
  uint32_t shift;
  uint64_t total;
  uint64_t min;  // greater than `max` while the entry is empty
  uint64_t max;
  uint32_t counts[histogram_buckets];  // by (tick_code(duration) >> shift) % histogram_buckets
};
static_assert(sizeof(statistics_entry) == 168);

// `word` is not 0. Where the core has no instruction for this, the builtin would call a library.
FLATRING_DETAIL_INLINE uint32_t leading_zeros(uint32_t word) noexcept {
#if defined(__ARM_FEATURE_CLZ) || defined(__riscv_zbb) || defined(__x86_64__) || \
    defined(__hexagon__)
  return static_cast<uint32_t>(__builtin_clz(word));
#else
  uint32_t zeros = 0;
  const auto skip = [&](uint32_t bits) __attribute__((always_inline)) {
    if (word >> (32 - bits) != 0) return;
    word <<= bits;
    zeros += bits;
  };
  skip(16), skip(8), skip(4), skip(2), skip(1);
  return zeros;
#endif
}

// 256 times the place of the leading one, plus the 8 bits after it. 0 has the code of 1.
FLATRING_DETAIL_INLINE uint32_t short_tick_code(uint32_t ticks) noexcept {
  const uint32_t zeros = leading_zeros(ticks | 1);
  return (31 - zeros) << 8 | (ticks << zeros >> 23 & 255);
}

FLATRING_DETAIL_OUTLINE uint32_t tick_code(uint64_t ticks) noexcept {
  uint32_t code = 0;
  for (; ticks >> 32 != 0; ticks >>= 8) code += 8 << 8;
  return code + short_tick_code(static_cast<uint32_t>(ticks));
}

// Adds a duration to `entry`, of which `before` is a copy. False, with nothing changed, where a
// count would overflow.
inline bool add_duration(statistics_entry& entry, const statistics_entry& before,
                         uint64_t duration) noexcept {
  const uint64_t min = smaller(duration, before.min);
  const uint64_t max = duration > before.max ? duration : before.max;
  const uint32_t first = tick_code(min);
  const uint32_t last = tick_code(max);
  uint32_t shift = before.shift;
  while ((last >> shift) - (first >> shift) >= histogram_buckets) ++shift;
  uint32_t& count = entry.counts[(tick_code(duration) >> shift) % histogram_buckets];
  if (shift != before.shift) {
    uint64_t all = 0;
    for (const uint32_t part : before.counts) all += part;
    if (all >= UINT32_MAX) return false;
    zero_words(entry.counts, sizeof entry.counts);
    const uint32_t lowest = tick_code(before.min) >> before.shift;
    for (uint32_t bucket = lowest; bucket != lowest + histogram_buckets; ++bucket) {
      entry.counts[(bucket >> (shift - before.shift)) % histogram_buckets] +=
          before.counts[bucket % histogram_buckets];
    }
  } else if (count == UINT32_MAX) {
    return false;
  }
  ++count;
  entry.shift = shift;
  entry.total += duration;
  entry.min = min;
  entry.max = max;
  return true;
}

}  // namespace flatring::detail
