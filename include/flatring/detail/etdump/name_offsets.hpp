// SPDX-License-Identifier: MIT
//
// Remembers where in the supplement each name stands, so that most names are written only once.
#pragma once

#include "../../format/records.hpp"

namespace flatring::detail::etdump {

// A hash map from a name to a word-aligned offset. When it is full it keeps the names that it has:
// with a cycle of too many, replacing them would push each one out just before its next use.
template <size_t Names>
class name_offsets {
  static_assert(Names >= 1 && Names <= 65536, "flatring: keep etdump_name_slots from 1 to 65536");

 public:
  FLATRING_DETAIL_INLINE void clear() noexcept {
    zero_words(keys_, sizeof keys_);
    size_ = 0;
  }

  // True if the name is there. `found` is its bucket, or else the empty one to put it in.
  FLATRING_DETAIL_INLINE bool find(name_ref name, uint32_t*& found) noexcept {
    const uint32_t hash = name * hash_multiplier >> 16;
    found = keys_ + (hash * buckets >> 16);  // scales the 16-bit hash, with no division
    for (;; found = keys_) {
      for (; *found != empty; ++found) {
        if (*found == key_of(name)) return true;
      }
      if (found != keys_ + buckets) return false;
    }
  }

  FLATRING_DETAIL_INLINE uint32_t offset(const uint32_t* found) const noexcept {
    return 4U * words_[found - keys_];
  }

  // An offset of 256 KiB or more does not fit, and is not kept.
  FLATRING_DETAIL_INLINE void set(uint32_t* found, name_ref name, uint32_t offset) noexcept {
    if (offset / 4 > UINT16_MAX || size_ == smaller(Names, buckets - 1)) return;
    ++size_;
    *found = key_of(name);
    words_[found - keys_] = static_cast<uint16_t>(offset / 4);
  }

 private:
  // One in twelve stays empty, and ends each search. More would be faster, and take more stack.
  static constexpr size_t buckets = smaller<size_t>(Names + (Names + 10) / 11, 65536);
  static constexpr uint32_t empty = 0;

  // A name may be 0 but is never all ones, so its complement never looks like an empty bucket.
  static constexpr uint32_t key_of(name_ref name) noexcept { return ~name; }

  uint32_t keys_[buckets + 1];  // the last stays empty, so that a search need not test for the end
  uint16_t words_[buckets];     // each offset, in words
  uint16_t size_;
};

}  // namespace flatring::detail::etdump
