// SPDX-License-Identifier: MIT
//
// Writes the entries of the supplement. format/supplement.hpp says what each of them holds.
#pragma once

#include "../../format/supplement.hpp"
#include "sections.hpp"

namespace flatring::detail::etdump::supplement {

using flatbuffer::link;

// A name entry has its head and its reference, and then the string.
inline constexpr link string_in_name_entry = 8;

// The words after the head: the reference, the length, and the text with one to four zeros.
constexpr size_t name_entry_words(size_t length) noexcept { return 3 + length / 4; }

// What every supplement begins with: its version, and an entry with the placeholder span's name.
struct opening_entries {
  uint32_t version = supplement_magic | supplement_version << 16;
  uint32_t head = supplement_head(supplement_tag::name, name_entry_words(10));
  uint32_t reference = unreferenced;
  uint32_t length = 10;
  char text[12] = "(no spans)";
};
inline constexpr opening_entries opening = {};

// To FlatBuffers the supplement is a vector of bytes, so its length comes first.
inline constexpr size_t length_bytes = 4;

FLATRING_DETAIL_INLINE void begin(dump_encoder& out) noexcept {
  out.word(section::supplement, dump_bytes(out) - out.start(section::supplement) - length_bytes);
  out.bytes(section::supplement, &opening, sizeof opening);
}

// The trailer, which ends the dump. Padding entries go before it, so that none has to follow.
FLATRING_DETAIL_INLINE void end(dump_encoder& out) noexcept {
  out.pad(section::supplement);
  out.bytes(section::supplement, trailer_start, sizeof trailer_start);
  out.word(section::supplement, out.checksum());
}

FLATRING_DETAIL_INLINE link placeholder_name(const dump_encoder& out) noexcept {
  return static_cast<link>(out.start(section::supplement) + length_bytes +
                           offsetof(opening_entries, length));
}

// `size` is a multiple of four.
FLATRING_DETAIL_HOT void write(dump_encoder& out, supplement_tag tag, const void* content,
                               size_t size) noexcept {
  out.word(section::supplement, supplement_head(tag, size / 4));
  out.bytes(section::supplement, content, size);
}

// The same for a part of the tracer's memory that recording may change meanwhile.
FLATRING_DETAIL_INLINE void write_live(dump_encoder& out, supplement_tag tag, const void* content,
                                       size_t size) noexcept {
  out.word(section::supplement, supplement_head(tag, size / 4));
  out.copy(section::supplement, content, size);
}

// Tells flatring's reader to skip the latest event of the tables, which is there for other tools.
FLATRING_DETAIL_INLINE void mark_stand_in(dump_encoder& out) noexcept {
  write(out, supplement_tag::stand_in, nullptr, 0);
}

// Writes a name entry. Returns a link to its string, which also serves as a vector of bytes.
FLATRING_DETAIL_OUTLINE link write_name(dump_encoder& out, uint32_t reference, const void* text,
                                        size_t length) noexcept {
  const link string = out.next(section::supplement) + string_in_name_entry;
  out.word(section::supplement, supplement_head(supplement_tag::name, name_entry_words(length)));
  out.word(section::supplement, reference);
  out.word(section::supplement, length);
  out.text(section::supplement, text, length);
  return string;
}

}  // namespace flatring::detail::etdump::supplement
