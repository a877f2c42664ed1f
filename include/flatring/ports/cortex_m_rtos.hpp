// SPDX-License-Identifier: MIT
//
// Cortex-M under an RTOS: a clock that shares SysTick with the kernel's tick, and a lock that lets
// the most urgent interrupts through.
//
// Context: privileged code on one core.
#pragma once

#include <stdint.h>

#include "cortex_m.hpp"

namespace flatring::detail {

// Adds up SysTick's periods. It only reads the timer, and stands still until the kernel starts it.
template <class Registers>
class shared_systick_clock {
 public:
  // Locked.
  __attribute__((always_inline)) static uint32_t count() noexcept {
    state& last = state_;
    uint32_t value = Registers::read(current);
    const uint32_t bits = Registers::read(control);
    if ((bits & enable) == 0) return last.period_start + last.position;
    // The flag tells of a wrap even while the tick's interrupt is held off.
    const bool flagged = (bits & count_flag) != 0;
    if (flagged) value = Registers::read(current);
    const uint32_t period = Registers::read(reload) + 1;
    // A period begins as the counter reaches 0, one tick before it reloads.
    const uint32_t position = value == 0 ? 0 : period - value;
    // Other code that reads the control register clears the flag.
    if (flagged || position < last.position) last.period_start += last.period;
    if (period != last.period) {
      last.period = period;
      if (last.periods_seen <= usual_periods) ++last.periods_seen;
    }
    last.position = position;
    return last.period_start + position;
  }

  // A tickless kernel keeps changing the period, and the sum is then wrong.
  static bool clock_is_taken() noexcept { return state_.periods_seen > usual_periods; }

 private:
  static constexpr uintptr_t control = 0xE000E010;  // SYST_CSR
  static constexpr uintptr_t reload = 0xE000E014;   // SYST_RVR
  static constexpr uintptr_t current = 0xE000E018;  // SYST_CVR
  static constexpr uint32_t enable = 1;
  static constexpr uint32_t count_flag = uint32_t{1} << 16;
  static constexpr uint32_t usual_periods = 2;  // a vendor library's, and then the kernel's

  struct state {
    uint32_t period_start;
    uint32_t position;
    uint32_t period;
    uint32_t periods_seen;
  };
  static inline state state_ = {};
};

}  // namespace flatring::detail

namespace flatring::ports {

// Holds off the interrupts whose priority number is `Priority` or more, as it is written to the
// NVIC: in FreeRTOS, configMAX_SYSCALL_INTERRUPT_PRIORITY. More urgent ones run, and must not log.
// Cortex-M3 and up, but not M23. It nests.
template <uint8_t Priority>
struct cortex_m_basepri_lock {
  static_assert(Priority != 0, "flatring: a BASEPRI of 0 masks nothing; use cortex_m_lock");

  __attribute__((always_inline)) static uint32_t lock() noexcept {
    uint32_t mask;
    __asm__ volatile("mrs %0, basepri\n msr basepri_max, %1\n isb"
                     : "=&r"(mask)
                     : "r"(uint32_t{Priority})
                     : "memory");
    return mask;
  }
  __attribute__((always_inline)) static void unlock(uint32_t mask) noexcept {
    __asm__ volatile("msr basepri, %0" : : "r"(mask) : "memory");
  }
};

// Gives a port that lock: `using port = with_cortex_m_basepri<cortex_m_dwt, 0x50>;`
template <class Port, uint8_t Priority>
struct with_cortex_m_basepri : Port {
  __attribute__((always_inline)) static uint32_t lock() noexcept {
    return cortex_m_basepri_lock<Priority>::lock();
  }
  __attribute__((always_inline)) static void unlock(uint32_t mask) noexcept {
    cortex_m_basepri_lock<Priority>::unlock(mask);
  }
};

// SysTick's cycles, 32 bits, where the kernel runs it with a fixed period. It needs no start().
// Call tick() in each of its interrupts, as the FreeRTOS hooks do. Reading it clears COUNTFLAG,
// which tickless kernels rely on: never use it with one.
template <class Lock = cortex_m_lock>
struct cortex_m_shared_systick : Lock, detail::shared_systick_clock<detail::mapped_registers> {
  __attribute__((noinline)) static uint32_t now() noexcept {
    const auto before = Lock::lock();
    const uint32_t ticks = count();
    Lock::unlock(before);
    return ticks;
  }
};

}  // namespace flatring::ports
