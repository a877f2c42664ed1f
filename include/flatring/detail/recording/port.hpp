// SPDX-License-Identifier: MIT
//
// A port with its optional members filled in.
#pragma once

#include "../../config.hpp"
#include "../memory.hpp"

namespace flatring::detail {

template <class Port, class = void>
inline constexpr bool is_port = false;
template <class Port>
inline constexpr bool is_port<Port, decltype(Port::now(), Port::unlock(Port::lock()), void())> =
    true;

template <class Port, class = void>
inline constexpr unsigned counter_bits_of = sizeof(Port::now()) * 8;
template <class Port>
inline constexpr unsigned counter_bits_of<Port, decltype(void(Port::counter_bits))> =
    Port::counter_bits;

template <class Port, class = void>
inline constexpr bool counts_down_of = false;
template <class Port>
inline constexpr bool counts_down_of<Port, decltype(void(Port::counts_down))> = Port::counts_down;

template <class Port, class = void>
inline constexpr bool cleans_cache = false;
template <class Port>
inline constexpr bool cleans_cache<Port, decltype(Port::clean_cache(nullptr, 0), void())> = true;

template <class Port, class = void>
inline constexpr bool watches_clock = false;
template <class Port>
inline constexpr bool watches_clock<Port, decltype(Port::clock_is_taken(), void())> = true;

template <class Port>
struct port_traits {
  static_assert(is_port<Port>,
                "flatring: set `using port` in the config to one of flatring/ports, or to a "
                "struct with static now(), lock() and unlock()");

  static constexpr unsigned counter_bits = counter_bits_of<Port>;
  static_assert(counter_bits >= 8 && counter_bits <= sizeof(Port::now()) * 8,
                "flatring: make the port's counter_bits at least 8 and no wider than now()");

  // A 32-bit counter goes into records as it is read, which is what makes a span cheap.
  // Any other is first extended to 64 bits.
  static constexpr bool raw_stamps = counter_bits == 32;
  static constexpr bool stamps_count_down = raw_stamps && counts_down_of<Port>;
  using start_time = typename choose<raw_stamps, uint32_t, uint64_t>::type;

  // The first time, at or after `time`, at which the counter shows `reading`.
  static constexpr uint64_t extend(uint64_t time, uint64_t reading) noexcept {
    const uint64_t count = counts_down_of<Port> ? ~reading : reading;
    return time + ((count - time) & (UINT64_MAX >> (64 - counter_bits)));
  }

  // Whoever reads memory from outside sees these bytes before any later store.
  static FLATRING_DETAIL_INLINE void publish([[maybe_unused]] const void* memory,
                                             [[maybe_unused]] size_t bytes) noexcept {
    keep_order();
    if constexpr (cleans_cache<Port>) Port::clean_cache(memory, bytes);
  }

  // Holds the port's lock for a scope. The library never nests two of these.
  class scoped_lock {
   public:
    FLATRING_DETAIL_INLINE scoped_lock() noexcept : before_(Port::lock()) {}
    FLATRING_DETAIL_INLINE ~scoped_lock() { Port::unlock(before_); }
    scoped_lock(const scoped_lock&) = delete;
    scoped_lock& operator=(const scoped_lock&) = delete;

   private:
    mutable decltype(Port::lock())
        before_;  // without `mutable`, GCC keeps a const lock on the stack
  };
};

}  // namespace flatring::detail
