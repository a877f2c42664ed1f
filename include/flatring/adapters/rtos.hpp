// SPDX-License-Identifier: MIT
//
// A config with room for what a scheduler's hooks record, and the ports that suit an RTOS.
// See docs/guides/rtos.md.
#pragma once

#include "../flatring.hpp"

#if defined(__ARM_ARCH_PROFILE) && __ARM_ARCH_PROFILE == 'M'
#include "../ports/cortex_m_rtos.hpp"
#elif defined(__riscv)
#include "../ports/riscv.hpp"
#endif

namespace flatring {

// For about a dozen tasks. Derive from it to change a limit.
template <class Port>
struct rtos_config : default_config {
  using port = Port;

  // Tasks, named kernel objects, runs, and at freeze() the literals.
  static constexpr size_t max_names = 40;
  static constexpr size_t max_name_length = 23;

  // One for each task that is created, and one to mark the idle task.
  static constexpr size_t max_descriptions = 14;

  static constexpr size_t max_nested_interrupts = 3;
  static constexpr size_t max_clock_changes = 2;

  // Switches and interrupts come too fast for plain pages on a slow UART.
  static constexpr size_t stream_sites = 64;
  // A scheduler has many sites, and each reset sends them all again.
  static constexpr size_t stream_reset_frames = 24;
};

}  // namespace flatring
