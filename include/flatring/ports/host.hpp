// SPDX-License-Identifier: MIT
//
// The port for Linux, macOS and Windows: the monotonic clock and one lock for the process.
//
// Context: any thread, but no signal handler. A thread that finds the lock taken waits for the few
// stores that its holder has left.
#pragma once

#include <stdint.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace flatring::ports {

// Nanoseconds, 64 bits.
class host {
 public:
  static constexpr uint32_t clock_hz = 1'000'000'000;

  static uint64_t now() noexcept {
    const std::chrono::nanoseconds time = std::chrono::steady_clock::now().time_since_epoch();
    return static_cast<uint64_t>(time.count());
  }

  // Returns whether this thread held the lock already, so that sections nest.
  static uint32_t lock() noexcept {
    if (held_here_) return 1;
    while (taken_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
    held_here_ = true;
    return 0;
  }

  static void unlock(uint32_t was_held) noexcept {
    if (was_held != 0) return;
    held_here_ = false;
    taken_.store(false, std::memory_order_release);
  }

 private:
  static inline std::atomic<bool> taken_{false};
  static inline thread_local bool held_here_ = false;
};

}  // namespace flatring::ports
