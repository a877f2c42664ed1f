// SPDX-License-Identifier: MIT
//
// The CRC-32 of zlib and Ethernet, by look-up in 1 KiB (8 bits a step) or 64 bytes (4 bits).
#pragma once

#include "../memory.hpp"

namespace flatring::detail {

inline constexpr uint32_t crc_polynomial = 0xEDB88320;

template <uint32_t StepBits>
struct crc_lookup {
  uint32_t entries[1U << StepBits] = {};

  constexpr crc_lookup() noexcept {
    for (uint32_t index = 0; index != 1U << StepBits; ++index) {
      uint32_t crc = index;
      for (uint32_t bit = 0; bit != StepBits; ++bit) crc = crc >> 1 ^ (crc & 1) * crc_polynomial;
      entries[index] = crc;
    }
  }
};

template <uint32_t StepBits>
inline constexpr crc_lookup<StepBits> crc_lookup_for{};

template <uint32_t StepBits>
FLATRING_DETAIL_INLINE uint32_t shift_byte_out(uint32_t crc) noexcept {
  const auto& entries = crc_lookup_for<StepBits>.entries;
  if constexpr (StepBits == 4) crc = crc >> 4 ^ entries[crc & 15];
  return crc >> StepBits ^ entries[crc & ((1U << StepBits) - 1)];
}

// `memory` is word-aligned.
template <bool LargeLookup>
FLATRING_DETAIL_OUTLINE uint32_t crc32(const void* memory, size_t bytes) noexcept {
  constexpr uint32_t step = LargeLookup ? 8 : 4;
  uint32_t crc = UINT32_MAX;
  const auto* word = at_offset<raw_word>(memory);
  for (const raw_word* const end = word + bytes / 4; word != end; ++word) {
    crc = shift_byte_out<step>(shift_byte_out<step>(crc ^ load_word(word)));
    crc = shift_byte_out<step>(shift_byte_out<step>(crc));
  }
  for (size_t index = 0; index != bytes % 4; ++index) {
    crc = shift_byte_out<step>(crc ^ *at_offset<uint8_t>(word, index));
  }
  return ~crc;
}

}  // namespace flatring::detail
