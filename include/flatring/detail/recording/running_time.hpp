// SPDX-License-Identifier: MIT
//
// The port's counter, extended to 64 bits.
//
// Context: the caller holds the lock. Readings must be less than one wrap of the counter apart.
#pragma once

#include "port.hpp"

namespace flatring::detail {

constexpr uint32_t high_word(uint64_t time) noexcept { return static_cast<uint32_t>(time >> 32); }

// It is kept as two words because the hot path of a narrow counter needs only the low one.
template <class Port>
class running_time {
  using traits = port_traits<Port>;

 public:
  using reading = typename choose<traits::counter_bits <= 32, uint32_t, uint64_t>::type;

  FLATRING_DETAIL_INLINE static reading read() noexcept {
    return static_cast<reading>(Port::now());
  }

  // The time of the latest reading.
  FLATRING_DETAIL_INLINE uint64_t whole() const noexcept { return uint64_t{high_} << 32 | low_; }
  FLATRING_DETAIL_INLINE uint32_t low() const noexcept { return low_; }
  FLATRING_DETAIL_INLINE uint32_t high() const noexcept { return high_; }

  FLATRING_DETAIL_INLINE void advance(reading counter) noexcept {
    if constexpr (traits::counter_bits <= 32) {
      high_ += __builtin_add_overflow(low_, ticks_until(counter), &low_) ? 1U : 0U;
    } else {
      const uint64_t time = traits::extend(whole(), counter);
      low_ = static_cast<uint32_t>(time);
      high_ = high_word(time);
    }
  }

  // The same, unless the high word would change: then it returns false and changes nothing.
  FLATRING_DETAIL_INLINE bool advance_low(reading counter) noexcept {
    if constexpr (traits::counter_bits < 32 && counts_down_of<Port>) {
      // Between two wraps, a reading only replaces the low bits. SysTick needs no mask for that.
      uint32_t time = (low_ | mask) - (counter & mask);
      if (__builtin_expect(time < low_, 0)) {
        time += mask + 1;
        if (time < low_) return false;
      }
      low_ = time;
    } else if constexpr (traits::counter_bits <= 32) {
      uint32_t sum = 0;
      if (__builtin_add_overflow(low_, ticks_until(counter), &sum)) return false;
      low_ = sum;
    } else {
      const uint64_t time = traits::extend(whole(), counter);
      if (high_word(time) != high_) return false;
      low_ = static_cast<uint32_t>(time);
    }
    return true;
  }

 private:
  static constexpr uint32_t mask = UINT32_MAX >> (32 - smaller(traits::counter_bits, 32U));

  FLATRING_DETAIL_INLINE uint32_t ticks_until(uint32_t counter) const noexcept {
    const uint32_t count = counts_down_of<Port> ? ~counter : counter;
    return (count - low_) & mask;
  }

  uint32_t low_ = 0;
  uint32_t high_ = 0;
};

}  // namespace flatring::detail
