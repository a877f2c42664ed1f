// SPDX-License-Identifier: MIT
//
// The shape of a FlatBuffers table of up to eight slots and fifteen words, as six bytes of data.
//
// A table is drafted as a struct whose first word is left for the offset of its vtable. A field
// narrower than a word fills one, and a 64-bit field lies at a multiple of eight bytes.
#pragma once

#include "../ring/memory.hpp"

namespace flatring::detail::flatbuffer {

inline constexpr size_t vtable_bytes = 20;

// A field that leads to a string, a vector or a table. A draft gives the target's position.
using link = uint32_t;

struct table_layout {
  uint8_t fields[4];  // four bits a slot: the word that holds it, or 0 if it is absent
  uint16_t shape;     // four bits for the number of words, then a bit for each word that is a link

  constexpr explicit table_layout(size_t bytes) noexcept
      : fields{}, shape(static_cast<uint16_t>(bytes / 4)) {}

  // The same, with `slot` stored `offset` bytes into the table.
  constexpr table_layout with(unsigned slot, size_t offset) const noexcept {
    table_layout result = *this;
    result.fields[slot / 2] |= static_cast<uint8_t>(offset / 4 << (slot % 2 * 4));
    return result;
  }
  constexpr table_layout with_link(unsigned slot, size_t offset) const noexcept {
    table_layout result = with(slot, offset);
    result.shape |= static_cast<uint16_t>(8 << offset / 4);
    return result;
  }

  constexpr table_layout resized(size_t bytes) const noexcept {
    table_layout result = *this;
    result.shape = static_cast<uint16_t>((shape & ~15U) | bytes / 4);
    return result;
  }

  constexpr unsigned words() const noexcept { return shape & 15U; }
};

// Turns a draft into the table that will stand at `position`.
FLATRING_DETAIL_HOT void place(any_word* words, const table_layout& layout, size_t vtable,
                               size_t position) noexcept {
  *words = static_cast<uint32_t>(position - vtable);
  for (unsigned links = layout.shape >> 4U; links != 0; links >>= 1) {
    ++words;
    position += 4;
    if ((links & 1) != 0) *words -= static_cast<uint32_t>(position);
  }
}

}  // namespace flatring::detail::flatbuffer
