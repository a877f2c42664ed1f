// SPDX-License-Identifier: MIT
//
// The embedded ports of the release, for a 32-bit target, and the sizes that firmware asserts.
#include <flatring/flatring.hpp>
#include <flatring/ports/cortex_m.hpp>
#include <flatring/ports/hexagon.hpp>
#include <flatring/ports/riscv.hpp>

namespace ports = flatring::ports;

template <class Lock>
struct timer_port : Lock {
  static constexpr unsigned counter_bits = 16;
  static uint32_t now() { return *reinterpret_cast<volatile uint32_t*>(0x40000424); }
};

template <class Port>
struct plain : flatring::default_config {
  using port = Port;
};

template <class Port>
struct small : plain<Port> {
  static constexpr size_t event_bytes = 1024;
  static constexpr size_t max_names = 0;
};

template <class Port>
struct full : plain<Port> {
  static constexpr size_t tensor_bytes = 1024;
  static constexpr bool tensor_digests = true;
  static constexpr size_t max_descriptions = 4;
  static constexpr size_t max_open_spans = 4;
  static constexpr size_t max_clock_changes = 4;
  static constexpr size_t max_sync_marks = 4;
  static constexpr bool triggers = true;
  static constexpr bool runtime_categories = true;
};

template <class Port>
void record_with() {
  static_assert(sizeof(flatring::storage<small<Port>>) <= 1344);
  static_assert(sizeof(flatring::storage<plain<Port>>) <= 5376);
  static_assert(sizeof(flatring::storage<full<Port>>) <= 7152);
  static flatring::storage<plain<Port>> memory;
  static flatring::tracer<plain<Port>> trace;
  trace.attach(memory);
  FLATRING_SPAN(trace, "span");
}

void use_each_port() {
#if defined(__arm__)
  if (ports::cortex_m_dwt::start()) record_with<ports::cortex_m_dwt>();
  if (ports::cortex_m_systick::start()) record_with<ports::cortex_m_systick>();
  if (ports::cortex_m_pmu::start()) record_with<ports::with_cortex_m_cache<ports::cortex_m_pmu>>();
  record_with<timer_port<ports::cortex_m_lock>>();
#elif defined(__riscv)
  record_with<ports::riscv>();
  record_with<timer_port<ports::riscv_lock>>();
#else
  record_with<ports::hexagon>();
#endif
}
