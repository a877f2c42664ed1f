// SPDX-License-Identifier: MIT
//
// Writes names into the supplement, and remembers where, so that most are written only once.
#pragma once

#include "../snapshot.hpp"
#include "inspector.hpp"
#include "tables.hpp"

namespace flatring::detail {

FLATRING_DETAIL_OUTLINE size_t text_length(const char* text) noexcept {
  const volatile char* end = text;  // or the loop becomes a call to strlen
  while (*end != 0) ++end;
  return static_cast<size_t>(end - text);
}

// Writes '?' for each byte that is not UTF-8, if `mend` says so. Returns true if it did.
FLATRING_DETAIL_OUTLINE bool write_text(etdump_tables& out, unsigned part, const char* text,
                                        bool mend) noexcept {
  bool changed = false;
  for (const char* end = text;;) {
    const size_t size = mend ? character_bytes(at_offset<uint8_t>(end)) : 1;
    if (*end != 0 && size != 0) {
      end += size;
      continue;
    }
    out.bytes(part, text, static_cast<size_t>(end - text));
    if (*end == 0) return changed;
    out.bytes(part, "?", 1);
    changed = true;
    text = ++end;
  }
}

// A hash table from a name to its string's position. It forgets a name rather than grow.
template <size_t Slots>
class name_positions {
  static_assert(Slots >= 2 && Slots <= 65536 && Slots % 2 == 0,
                "flatring: make etdump_name_slots even, and from 2 to 65536");

 public:
  FLATRING_DETAIL_INLINE void clear(size_t base) noexcept {
    zero_words(keys_, sizeof keys_);
    base_ = base;
  }

  // The name's slot, or the one to give it.
  FLATRING_DETAIL_INLINE size_t find(name_ref name) const noexcept {
    const size_t home = (name * 0x9E3779B1U >> 16) * Slots >> 16;
    size_t index = home;
    for (size_t probes = max_probes; probes != 0; --probes) {
      if (holds(index, name) || keys_[index] == 0) return index;
      if (++index == Slots) index = 0;
    }
    return home;
  }

  FLATRING_DETAIL_INLINE bool holds(size_t index, name_ref name) const noexcept {
    return keys_[index] == ~name;
  }
  FLATRING_DETAIL_INLINE size_t position(size_t index) const noexcept {
    return base_ + size_t{4} * words_[index];
  }

  // Positions only grow.
  FLATRING_DETAIL_INLINE void set(size_t index, name_ref name, size_t position) noexcept {
    if ((position - base_) / 4 > UINT16_MAX) clear(position);
    keys_[index] = ~name;
    words_[index] = static_cast<uint16_t>((position - base_) / 4);
  }

 private:
  static constexpr size_t max_probes = smaller<size_t>(Slots, 16);

  size_t base_;
  uint32_t keys_[Slots];   // the name's complement, which is never 0
  uint16_t words_[Slots];  // from base_
};

}  // namespace flatring::detail
