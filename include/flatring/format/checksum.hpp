// SPDX-License-Identifier: MIT
//
// The checksum of ETDumps and frozen images. It takes a word at a time, because a CRC would cost
// more than encoding the dump does. A change within one word always changes it.
#pragma once

#include "../detail/memory.hpp"
#include "digest.hpp"

namespace flatring::detail {

// Carries `sum`, which starts as checksum_seed, over the whole words of word-aligned memory.
FLATRING_DETAIL_INLINE uint32_t checksum_words(uint32_t sum, const void* memory,
                                               size_t bytes) noexcept {
  const auto* word = at_offset<raw_word>(memory);
  for (const raw_word* const end = word + bytes / 4; word != end; ++word) {
    sum = checksum_step(sum, word->value);
  }
  return sum;
}

// The same without a loop, for a size that is known.
template <size_t Bytes>
FLATRING_DETAIL_INLINE uint32_t checksum_words(uint32_t sum,
                                               [[maybe_unused]] const void* memory) noexcept {
  if constexpr (Bytes == 0) {
    return sum;
  } else {
    return checksum_step(checksum_words<Bytes - 4>(sum, memory), load_word(memory, Bytes - 4));
  }
}

}  // namespace flatring::detail
