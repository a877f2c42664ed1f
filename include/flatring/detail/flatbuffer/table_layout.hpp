// SPDX-License-Identifier: MIT
//
// The shape of a FlatBuffers table of up to eight fields and thirteen words, in six bytes of flash.
//
// A table is assembled as a struct whose first word is left for the offset of its vtable. A field
// narrower than a word fills one, and a 64-bit field lies at a multiple of eight bytes.
#pragma once

#include "../memory.hpp"

namespace flatring::detail::flatbuffer {

// A field that leads to a string, a vector or a table. It holds the position of its target in the
// output, until place() turns that into the distance that FlatBuffers stores.
using link = uint32_t;

class table_layout {
 public:
  static constexpr unsigned max_fields = 8;

  // A table of this size that has no fields yet.
  constexpr explicit table_layout(size_t bytes) noexcept
      : field_words_{}, words_(bytes / 4 & nibble), links_(0) {}

  // The same table, with the schema's field number `field` stored `offset` bytes into it.
  constexpr table_layout with(unsigned field, size_t offset) const noexcept {
    table_layout result = *this;
    result.field_words_[field / 2] |= static_cast<uint8_t>(offset / 4 << (field % 2 * 4));
    return result;
  }
  constexpr table_layout with_link(unsigned field, size_t offset) const noexcept {
    table_layout result = with(field, offset);
    result.links_ = (links_ | 1U << (offset / 4 - 1)) & all_links;
    return result;
  }

  constexpr table_layout resized(size_t bytes) const noexcept {
    table_layout result = *this;
    result.words_ = bytes / 4 & nibble;
    return result;
  }

  constexpr size_t bytes() const noexcept { return size_t{4} * words_; }

  // Where a field lies in the table, or 0 if the table does not have it.
  constexpr uint32_t offset_of(unsigned field) const noexcept {
    return 4 * (uint32_t{field_words_[field / 2]} >> (field % 2 * 4) & nibble);
  }

  // A bit for each word after the first, which is set where the word is a link.
  constexpr unsigned links() const noexcept { return links_; }

 private:
  static constexpr unsigned nibble = 0xF;
  static constexpr unsigned all_links = 0xFFF;

  uint8_t field_words_[max_fields / 2];  // a nibble for each field: the word that holds it
  uint16_t words_ : 4;
  uint16_t links_ : 12;
};

// A vtable is a row of 16-bit numbers: its own size, the table's size, and each field's offset.
inline constexpr size_t vtable_bytes = 4 + 2 * table_layout::max_fields;

// Two neighbouring numbers of a vtable, as one word.
constexpr size_t vtable_pair(size_t first, size_t second) noexcept { return first | second << 16; }

// Finishes a table that will stand at `position`: points it at its vtable, and turns its links
// into distances.
FLATRING_DETAIL_HOT void place(void* table, const table_layout& layout, size_t vtable,
                               size_t position) noexcept {
  auto* word = at_offset<raw_word>(table);
  word->value = static_cast<uint32_t>(position - vtable);
  for (unsigned links = layout.links(); links != 0; links >>= 1) {
    ++word;
    position += 4;
    if ((links & 1) != 0) word->value -= static_cast<uint32_t>(position);
  }
}

}  // namespace flatring::detail::flatbuffer
