// SPDX-License-Identifier: MIT
//
// The Cortex-M clocks and cache hook against a model of their registers, because QEMU has no DWT,
// PMU or cache; and the host port against threads.
#include <doctest/doctest.h>

#include <flatring/ports/cortex_m.hpp>
#include <flatring/ports/cortex_m_rtos.hpp>
#include <flatring/ports/host.hpp>
#include <vector>

namespace {

// A core after reset. Each counter moves one step a read, once everything that gates it is on.
struct core_model {
  bool has_counters = true;
  bool dwt_locked = true;
  uint32_t demcr = 0, dwt_control = 0, dwt_cycles = 0;
  uint32_t pmu_control = 0, pmu_enabled = 0, pmu_cycles = 0;
  uint32_t systick_control = 0, systick_reload = 0, systick_value = 0;
  std::vector<uint32_t> cleaned_lines;

  bool trace_enabled() const { return (demcr >> 24 & 1) != 0; }

  uint32_t read(uintptr_t address) {
    const bool powered = has_counters && trace_enabled();
    switch (address) {
      case 0xE000EDFC: return demcr;
      case 0xE0001000: return dwt_control;
      case 0xE0001004: return dwt_cycles += powered ? dwt_control & 1 : 0;
      case 0xE0003E04: return pmu_control;
      case 0xE000307C: return pmu_cycles += powered ? pmu_control & pmu_enabled >> 31 : 0;
      case 0xE000E010: return systick_control;
      case 0xE000E014: return systick_reload;
      case 0xE000E018:
        if ((systick_control & 5) != 5) return systick_value;
        return systick_value = systick_value == 0 ? systick_reload : systick_value - 1;
      default: FAIL("read of an unknown register: ", address); return 0;
    }
  }

  void write(uintptr_t address, uint32_t value) {
    const bool trace_register = address >= 0xE0001000 && address < 0xE0004000;
    if (trace_register && !trace_enabled()) return;
    switch (address) {
      case 0xE000EDFC: demcr = value; break;
      case 0xE0001FB0: dwt_locked = value != 0xC5ACCE55; break;
      case 0xE0001000: dwt_control = dwt_locked ? dwt_control : value; break;
      case 0xE0003E04: pmu_control = value; break;
      case 0xE0003C00: pmu_enabled |= value; break;
      case 0xE000E010: systick_control = value; break;
      case 0xE000E014: systick_reload = value & 0xFFFFFF; break;
      case 0xE000E018: systick_value = 0; break;
      case 0xE000EF68: cleaned_lines.push_back(value); break;
      default: FAIL("write to an unknown register: ", address);
    }
  }
};

core_model core;

struct model {
  static uint32_t read(uintptr_t address) { return core.read(address); }
  static void write(uintptr_t address, uint32_t value) { core.write(address, value); }
  static void barrier() {}
};

using dwt = flatring::detail::dwt_clock<model>;
using pmu = flatring::detail::pmu_clock<model>;
using systick = flatring::detail::systick_clock<model>;

}  // namespace

TEST_CASE_TEMPLATE("start() runs a cycle counter from reset", Clock, dwt, pmu) {
  core = {};
  CHECK(Clock::now() == 0);
  REQUIRE(Clock::start());
  const uint32_t first = Clock::now();
  CHECK(Clock::now() == first + 1);
}

TEST_CASE_TEMPLATE("start() keeps a debugger's settings and the count", Clock, dwt, pmu) {
  core = {};
  core.demcr = core.dwt_control = core.pmu_control = 0x400;
  core.dwt_cycles = core.pmu_cycles = 1000;
  REQUIRE(Clock::start());
  CHECK((core.demcr & core.dwt_control & core.pmu_control & 0x400) != 0);
  CHECK(Clock::now() > 1000);
}

TEST_CASE_TEMPLATE("start() reports a part without the counter", Clock, dwt, pmu) {
  core = {};
  core.has_counters = false;
  CHECK_FALSE(Clock::start());
}

TEST_CASE("SysTick counts down through all 24 bits, with no interrupt") {
  core = {};
  REQUIRE(systick::start());
  CHECK((core.systick_control & 2) == 0);
  core.systick_value = 1;
  CHECK(systick::now() == 0);
  CHECK(systick::now() == (1U << systick::counter_bits) - 1);
}

TEST_CASE("a SysTick that an RTOS runs is refused and left alone") {
  core = {};
  core.systick_control = 7;
  core.systick_reload = 63'999;
  CHECK_FALSE(systick::start());
  CHECK(core.systick_control == 7);
  CHECK(core.systick_reload == 63'999);
}

TEST_CASE("SysTick may run from the reference clock, but not change its source") {
  core = {};
  core.systick_control = 1;
  core.systick_reload = 0xFFFFFF;
  static_cast<void>(systick::start());  // the model has no reference clock
  CHECK_FALSE(systick::clock_is_taken());
  core.systick_control = 3;  // only its interrupt is new
  CHECK_FALSE(systick::clock_is_taken());
  core.systick_control = 5;
  CHECK(systick::clock_is_taken());
}

TEST_CASE("cleaning covers exactly the cache lines that hold the bytes") {
  for (uint32_t first = 0x20000000; first < 0x20000040; ++first) {
    for (uint32_t size = 0; size < 100; ++size) {
      std::vector<uint32_t> expected;
      for (uint32_t byte = first; byte < first + size; ++byte) {
        if (byte == first || byte % 32 == 0) expected.push_back(byte - byte % 32);
      }
      core = {};
      flatring::detail::data_cache<model>::clean_cache(reinterpret_cast<const void*>(first), size);
      REQUIRE(core.cleaned_lines == expected);
    }
  }
}

TEST_CASE("the host lock nests and keeps threads apart") {
  using host = flatring::ports::host;
  int count = 0;
  const auto add = [&count] {
    for (int step = 0; step < 200; ++step) {
      const auto outer = host::lock();
      host::unlock(host::lock());
      const int seen = count;
      std::this_thread::yield();
      count = seen + 1;
      host::unlock(outer);
    }
  };
  const uint64_t before = host::now();
  std::thread other(add);
  add();
  other.join();
  CHECK(count == 400);
  CHECK(host::now() > before);
}

namespace {

// A SysTick that a kernel runs. Time passes between any two of its register reads.
template <int Instance>
struct kernel_systick {
  static inline uint32_t period = 1000;
  static inline uint64_t time = 0;  // since the kernel started it
  static inline uint64_t wraps_told = 0;
  static inline bool enabled = false;

  static uint32_t read(uintptr_t address) {
    time += enabled ? 1 : 0;
    if (address == 0xE000E014) return period - 1;
    if (address == 0xE000E018) return static_cast<uint32_t>((period - time % period) % period);
    const bool wrapped = time / period != wraps_told;
    wraps_told = time / period;
    return (enabled ? 7U : 0U) | (wrapped ? 1U << 16 : 0U);
  }
};

}  // namespace

TEST_CASE("a shared SysTick gives the true time wherever in its period it is read") {
  using timer = kernel_systick<0>;
  using clock = flatring::detail::shared_systick_clock<timer>;
  CHECK(clock::count() == 0);
  timer::enabled = true;
  for (uint32_t reading = 0; reading != 5000; ++reading) {
    timer::time += reading * 37 % 990;
    if (reading % 7 == 0 && reading * 37 % 990 < 900) timer::read(0xE000E010);  // by other code
    const uint64_t before = timer::time;
    const uint32_t ticks = clock::count();
    REQUIRE(ticks > before);
    REQUIRE(ticks <= timer::time);
  }
  CHECK_FALSE(clock::clock_is_taken());
}

TEST_CASE("a shared SysTick notices a kernel that keeps changing its period") {
  using timer = kernel_systick<1>;
  using clock = flatring::detail::shared_systick_clock<timer>;
  timer::enabled = true;
  for (const uint32_t period : {1000U, 4000U, 1000U}) {
    CHECK_FALSE(clock::clock_is_taken());
    timer::period = period;
    clock::count();
  }
  CHECK(clock::clock_is_taken());
}
