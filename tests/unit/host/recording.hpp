// SPDX-License-Identifier: MIT
//
// A port whose clock and interrupts a test controls, and a tracer that decodes its own memory.
#pragma once

#include <doctest/doctest.h>

#include <flatring/flatring.hpp>
#include <functional>
#include <memory>

#include "formats/native/image.hpp"
#include "formats/registry.hpp"

namespace recording {

inline uint64_t true_time = 0;
inline bool masked = false;
// Runs wherever an interrupt could: before the lock is taken, after it is released, and around a
// clock reading made without it.
inline std::function<void()> interrupt_point;

template <unsigned Bits = 32, bool Down = false>
struct port {
  static constexpr unsigned counter_bits = Bits;
  static constexpr bool counts_down = Down;

  static auto now() noexcept {
    allow_interrupt();
    const uint64_t count = (Down ? ~true_time : true_time) & (UINT64_MAX >> (64 - Bits));
    allow_interrupt();
    return static_cast<std::conditional_t<Bits <= 32, uint32_t, uint64_t>>(count);
  }
  static int lock() noexcept {
    allow_interrupt();
    if (masked) FAIL_CHECK("the lock was nested");
    masked = true;
    return 0;
  }
  static void unlock(int /*before*/) noexcept {
    masked = false;
    allow_interrupt();
  }
  static void allow_interrupt() {
    if (!masked && interrupt_point) interrupt_point();
  }
};

struct config : flatring::default_config {
  using port = recording::port<>;
};

template <class Config>
struct board {
  explicit board(uint64_t start = 0) {
    true_time = start;
    trace.attach(*memory);
  }

  flatring::host::trace decode() const { return flatring::host::read_image(memory->bytes, 0); }

  std::unique_ptr<flatring::storage<Config>> memory = std::make_unique<flatring::storage<Config>>();
  flatring::tracer<Config> trace;
};

// Every trace in the bytes, as the command reads them.
inline std::vector<flatring::host::trace> read_capture(flatring::host::byte_view capture) {
  flatring::host::piece_picker picker;
  picker.add_file(flatring::host::search_capture(capture, {}), "capture", "all",
                  flatring::host::nobody);
  return picker.take_traces(nullptr, true);
}

}  // namespace recording
