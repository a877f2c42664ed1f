// SPDX-License-Identifier: MIT
//
// The port on ExecuTorch's platform layer: its ticks and its clock rate.
//
// The layer does not say how wide its counter is. Most give 64 bits, but Arm's runners give a
// 32-bit cycle count, so a reading below 2^32 that would turn time back is taken as a wrap. Such a
// counter must be read once in each wrap: by any event, or by tick().
//
// ExecuTorch's layer for Zephyr counts kernel ticks, which are too coarse for an operator, yet
// states the rate of the cycle counter. There this port reads that counter itself.
#pragma once

#include <executorch/runtime/platform/platform.h>
#include <stdint.h>

#include "../../detail/memory.hpp"

#ifdef __ZEPHYR__
#include <zephyr/kernel.h>
#endif

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#include "../../ports/cortex_m.hpp"
#define FLATRING_DETAIL_PLATFORM_LOCK cortex_m_lock
#else
#define FLATRING_DETAIL_PLATFORM_LOCK no_lock
#endif

#if defined(__linux__) || defined(__APPLE__) || defined(_WIN32)
#define FLATRING_DETAIL_HOSTED true
#define FLATRING_DETAIL_PER_THREAD thread_local
#else
#define FLATRING_DETAIL_HOSTED false
#define FLATRING_DETAIL_PER_THREAD
#endif

namespace flatring::detail {

// Long division, because small cores have no instruction for it. `divisor` is below 2^63.
constexpr uint64_t divide(uint64_t dividend, uint64_t divisor) noexcept {
  uint64_t remainder = 0;
  for (int bit = 0; bit != 64; ++bit) {
    remainder = remainder << 1 | dividend >> 63;
    dividend <<= 1;
    if (remainder >= divisor) {
      remainder -= divisor;
      dividend |= 1;
    }
  }
  return dividend;
}

}  // namespace flatring::detail

namespace flatring::ports {

// For a tracer that one thread uses at a time, and no interrupt: what ETDumpGen requires.
struct no_lock {
  static uint32_t lock() noexcept { return 0; }
  static void unlock(uint32_t /*before*/) noexcept {}
};

// `Lock` must nest. By default it masks interrupts on Cortex-M, and elsewhere does nothing.
template <class Lock = FLATRING_DETAIL_PLATFORM_LOCK>
class executorch_platform : public Lock {
 public:
  FLATRING_DETAIL_INLINE static uint64_t now() noexcept {
    const auto before = Lock::lock();
#ifdef __ZEPHYR__
    uint64_t time = k_cycle_get_32();
#else
    uint64_t time = ::executorch::runtime::pal_current_ticks();
#endif
    if (__builtin_expect(time < latest_, 0)) time = after_wrap(time);
    latest_ = time;
    Lock::unlock(before);
    return time;
  }

  // 0 is unknown. Bare-metal layers answer "one nanosecond" for cycles of an unknown rate.
  static uint64_t ticks_per_second() noexcept {
#ifdef __ZEPHYR__
    return static_cast<uint64_t>(sys_clock_hw_cycles_per_sec());
#else
    const et_tick_ratio_t tick = ::executorch::runtime::pal_ticks_to_ns_multiplier();
    uint64_t scaled = 0;
    if (tick.numerator == 0 || (!FLATRING_DETAIL_HOSTED && tick.numerator == tick.denominator) ||
        __builtin_mul_overflow(tick.denominator, uint64_t{1'000'000'000}, &scaled)) {
      return 0;
    }
    return detail::divide(scaled + tick.numerator / 2, tick.numerator);
#endif
  }

 private:
  FLATRING_DETAIL_INLINE static uint64_t after_wrap(uint64_t reading) noexcept {
    __asm__ volatile("" : "+r"(reading));  // keeps this test off the usual path
    return reading > UINT32_MAX ? reading : latest_ + static_cast<uint32_t>(reading - latest_);
  }

  // Threads with a tracer each would take one another's later readings for wraps.
  static inline FLATRING_DETAIL_PER_THREAD uint64_t latest_ = 0;
};

}  // namespace flatring::ports

#undef FLATRING_DETAIL_PLATFORM_LOCK
#undef FLATRING_DETAIL_HOSTED
#undef FLATRING_DETAIL_PER_THREAD
