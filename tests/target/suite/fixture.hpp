// SPDX-License-Identifier: MIT
//
// What the suite's cases share. It all fits the 16 KiB of the smallest board.
#pragma once

#include "../firmware/captures.hpp"
#include "harness.hpp"

// Moves only when a case moves it, so that every target records the same times.
inline uint64_t ticks;

template <unsigned Bits, bool Down>
struct stepped_port {
  static constexpr unsigned counter_bits = Bits;
  static constexpr bool counts_down = Down;

  static auto now() {
    const uint64_t count = (Down ? ~ticks : ticks) & (UINT64_MAX >> (64 - Bits));
    if constexpr (Bits > 32) {
      return count;
    } else {
      return static_cast<uint32_t>(count);
    }
  }
  static uint32_t lock() { return board::port::lock(); }
  static void unlock(uint32_t state) { board::port::unlock(state); }
};

struct small_config : flatring::default_config {
  using port = stepped_port<32, false>;
  static constexpr size_t event_bytes = 1024;
  static constexpr size_t max_tensor_rank = 4;
};

struct roomy_config : small_config {
  static constexpr size_t event_bytes = 4096;
  static constexpr size_t tensor_bytes = 512;
  static constexpr size_t max_names = 24;
  static constexpr size_t max_name_length = 23;
  static constexpr bool tensor_digests = true;
};

inline constexpr uint8_t guard_byte = 0xA5;
alignas(16) inline uint8_t arena[7168];

// A tracer in the arena, `offset` bytes past an aligned address, between guard bytes.
template <class Config>
class fixture : public flatring::tracer<Config> {
 public:
  explicit fixture(size_t offset = 0, uint64_t clock_hz = 1'000'000) : first_(16 + offset) {
    static_assert(size + 48 <= sizeof arena);
    for (uint8_t& byte : arena) byte = guard_byte;
    ticks = 0;
    CHECK(this->attach(arena + first_, size, clock_hz) == flatring::status::ok);
  }

  ~fixture() {
    bool guards_intact = true;
    for (size_t index = 0; index < sizeof arena; ++index) {
      if (index - first_ >= size && arena[index] != guard_byte) guards_intact = false;
    }
    CHECK(guards_intact);
  }

  // Writes NAME.etdp, NAME.bin and NAME.ram.
  void save(const char* name, int32_t number = -1) {
    CHECK(write_image(*this, arena, sizeof arena, name, number));
    CHECK(write_dump(*this, name, number));
  }

 private:
  static constexpr size_t size = flatring::storage_bytes<Config>;
  size_t first_;
};
