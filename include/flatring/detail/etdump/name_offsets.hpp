// SPDX-License-Identifier: MIT
//
// Remembers where in the supplement each name stands, so that most names are written only once.
#pragma once

#include "../../format/records.hpp"

namespace flatring::detail::etdump {

// A hash map from a name to a word-aligned offset. When it is crowded, a new name replaces an old
// one, which is then written again at its next use.
template <size_t Buckets>
class name_offsets {
  static_assert(Buckets >= 1 && Buckets <= 65536,
                "flatring: keep etdump_name_slots from 1 to 65536");

 public:
  FLATRING_DETAIL_INLINE void clear() noexcept { zero_words(keys_, sizeof keys_); }

  // The bucket that holds the name, or else the one to put it in.
  FLATRING_DETAIL_INLINE size_t find(name_ref name) const noexcept {
    const uint32_t hash = name * hash_multiplier >> 16;
    size_t bucket =
        hash * Buckets >> 16;  // scales the 16-bit hash to the buckets, with no division
    for (size_t probes = max_probes;
         !holds(bucket, name) && keys_[bucket] != empty && --probes != 0;) {
      bucket = (bucket == 0 ? Buckets : bucket) - 1;
    }
    return bucket;
  }

  FLATRING_DETAIL_INLINE bool holds(size_t bucket, name_ref name) const noexcept {
    return keys_[bucket] == key_of(name);
  }
  FLATRING_DETAIL_INLINE uint32_t offset(size_t bucket) const noexcept {
    return 4U * words_[bucket];
  }

  // An offset of 256 KiB or more does not fit, and is not kept.
  FLATRING_DETAIL_INLINE void set(size_t bucket, name_ref name, uint32_t offset) noexcept {
    if (offset / 4 > UINT16_MAX) return;
    keys_[bucket] = key_of(name);
    words_[bucket] = static_cast<uint16_t>(offset / 4);
  }

 private:
  static constexpr size_t max_probes = smaller<size_t>(Buckets, 20);
  static constexpr uint32_t empty = 0;

  // A name may be 0 but is never all ones, so its complement never looks like an empty bucket.
  static constexpr uint32_t key_of(name_ref name) noexcept { return ~name; }

  uint32_t keys_[Buckets];
  uint16_t words_[Buckets];  // each offset, in words
};

}  // namespace flatring::detail::etdump
