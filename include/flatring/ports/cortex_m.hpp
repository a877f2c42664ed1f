// SPDX-License-Identifier: MIT
//
// Ports for Arm Cortex-M: one lock, three clocks and a data-cache hook.
//
// Context: privileged code on one core. Call the clock's start() before attach().
// The header needs no vendor files; it compiles with GCC, Clang and Arm Compiler 6.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace flatring::detail {

// The clocks reach their registers through a type, so that tests can put a model in its place.
struct mapped_registers {
  static uint32_t read(uintptr_t address) noexcept {
    return *reinterpret_cast<const volatile uint32_t*>(address);
  }
  static void write(uintptr_t address, uint32_t value) noexcept {
    *reinterpret_cast<volatile uint32_t*>(address) = value;
  }
  static void barrier() noexcept { __asm__ volatile("dsb\n isb" : : : "memory"); }
};

template <class Registers>
void set_register_bits(uintptr_t address, uint32_t bits) noexcept {
  Registers::write(address, Registers::read(address) | bits);
  Registers::barrier();
}

// The DWT and the PMU are off until DEMCR.TRCENA is set, which a debugger does and a reset does
// not.
template <class Registers>
void enable_trace_unit() noexcept {
  set_register_bits<Registers>(0xE000EDFC, uint32_t{1} << 24);
}

template <class Clock>
bool clock_advances() noexcept {
  const auto first = Clock::now();
  for (int attempt = 0; attempt < 64; ++attempt) {
    if (Clock::now() != first) return true;
  }
  return false;
}

template <class Registers>
struct dwt_clock {
  static uint32_t now() noexcept { return Registers::read(0xE0001004); }  // DWT_CYCCNT

  [[nodiscard]] static bool start() noexcept {
    enable_trace_unit<Registers>();
    Registers::write(0xE0001FB0, 0xC5ACCE55);     // DWT_LAR: a Cortex-M7 resets locked
    set_register_bits<Registers>(0xE0001000, 1);  // DWT_CTRL.CYCCNTENA
    return clock_advances<dwt_clock>();
  }
};

template <class Registers>
struct systick_clock {
  static constexpr unsigned counter_bits = 24;
  static constexpr bool counts_down = true;

  __attribute__((always_inline)) static uint32_t now() noexcept {
    const uint32_t count = Registers::read(0xE000E018);  // SYST_CVR
    if (count > full_period) __builtin_unreachable();    // spares each reading a mask
    return count;
  }

  [[nodiscard]] static bool start() noexcept {
    if ((Registers::read(control) & enable) == 0) {
      Registers::write(reload, full_period);
      Registers::write(0xE000E018, 0);
      set_register_bits<Registers>(control, enable | processor_clock);
    }
    started_as = static_cast<uint8_t>(Registers::read(control) & (enable | processor_clock));
    return Registers::read(reload) == full_period && clock_advances<systick_clock>();
  }

  // True if the timer is off, or has another period or source than start() left it with. Reading
  // the control register clears COUNTFLAG, so that is left alone once an RTOS has set its period.
  static bool clock_is_taken() noexcept {
    if (Registers::read(reload) != full_period) return true;
    const uint32_t bits = Registers::read(control) & (enable | processor_clock);
    return started_as != 0 ? bits != started_as : (bits & enable) == 0;
  }

 private:
  static constexpr uintptr_t control = 0xE000E010;  // SYST_CSR
  static constexpr uintptr_t reload = 0xE000E014;   // SYST_RVR
  static constexpr uint32_t enable = 1;
  static constexpr uint32_t processor_clock = 4;
  static constexpr uint32_t full_period = 0xFFFFFF;

  static inline uint8_t started_as = 0;  // stays 0 where the firmware sets the timer up itself
};

template <class Registers>
struct pmu_clock {
  static uint32_t now() noexcept { return Registers::read(0xE000307C); }  // PMU_CCNTR

  [[nodiscard]] static bool start() noexcept {
    enable_trace_unit<Registers>();
    Registers::write(0xE0003C00, uint32_t{1} << 31);  // PMU_CNTENSET.CCNTR
    set_register_bits<Registers>(0xE0003E04, 1);      // PMU_CTRL.E
    return clock_advances<pmu_clock>();
  }
};

template <class Registers>
struct data_cache {
  static void clean_cache(const void* data, size_t size) noexcept {
    if (size == 0) return;
    constexpr uintptr_t line_bytes = 32;
    const auto first = reinterpret_cast<uintptr_t>(data);
    const uintptr_t lines = (first % line_bytes + size + line_bytes - 1) / line_bytes;
    Registers::barrier();
    for (uintptr_t line = 0; line < lines; ++line) {
      const uintptr_t address = (first / line_bytes + line) * line_bytes;
      Registers::write(0xE000EF68, static_cast<uint32_t>(address));  // DCCMVAC
    }
    Registers::barrier();
  }
};

}  // namespace flatring::detail

namespace flatring::ports {

// The lock alone, as a base for a port on a board's own timer. It holds off every interrupt but
// NMI and HardFault, and it nests.
struct cortex_m_lock {
  static uint32_t lock() noexcept {
    uint32_t mask;
    __asm__ volatile("mrs %0, primask\n cpsid i" : "=r"(mask) : : "memory");
    return mask;
  }
  static void unlock(uint32_t mask) noexcept {
    __asm__ volatile("msr primask, %0" : : "r"(mask) : "memory");
  }
};

// Each clock's start() returns false if the counter does not move: the part lacks it, or its
// debug domain has no power. None of them resets a counter that already runs.

// Core cycles, 32 bits. Cortex-M3, M4, M7, M33 and up.
struct cortex_m_dwt : cortex_m_lock, detail::dwt_clock<detail::mapped_registers> {};

// Core cycles, 24 bits. Any Cortex-M whose SysTick is free: start() leaves alone, and returns
// false for, a SysTick that an RTOS or a HAL runs with a shorter period. If one takes it over
// later, the trace gets the status `clock_taken`.
struct cortex_m_systick : cortex_m_lock, detail::systick_clock<detail::mapped_registers> {};

// Core cycles, 32 bits. Armv8.1-M: Cortex-M52, M55 and M85.
struct cortex_m_pmu : cortex_m_lock, detail::pmu_clock<detail::mapped_registers> {};

// Adds clean_cache() to a port, for a Cortex-M7, M55 or M85 whose trace lies in write-back memory
// that a probe or DMA reads: `using port = with_cortex_m_cache<cortex_m_dwt>;`
template <class Port>
struct with_cortex_m_cache : Port, detail::data_cache<detail::mapped_registers> {};

}  // namespace flatring::ports
