// SPDX-License-Identifier: MIT
//
// Writes the numbers of packed frames, and the items that need no table of sites.
// Each function returns the end of what it wrote. The caller has made sure of the room.
#pragma once

#include "../../format/packing.hpp"

namespace flatring::detail {

// A byte and four numbers: the most that a slot takes, or a one-slot record with its tag.
inline constexpr uint32_t max_slot_bytes = 21;

FLATRING_DETAIL_HOT uint8_t* put_number(uint8_t* out, uint32_t number) noexcept {
  for (; number >= 0x80; number >>= 7) *out++ = static_cast<uint8_t>(number | 0x80);
  *out = static_cast<uint8_t>(number);
  return out + 1;
}

// Sends each word whole or as a difference from `like`, whichever is less. `like` then equals it.
FLATRING_DETAIL_OUTLINE uint8_t* put_slot(uint8_t* out, const slot& words, slot& like) noexcept {
  uint8_t* const codes_at = out++;
  uint32_t codes = 0;
  for (uint32_t index = 0; index != 4; ++index) {
    const uint32_t word = words.words[index];
    if (word == like.words[index]) continue;
    const uint32_t difference = zigzag(word - like.words[index]);
    like.words[index] = word;
    word_code code = word_code::zero;
    if (word != 0) {
      code = difference < zigzag(word) ? word_code::difference : word_code::whole;
      out = put_number(out, smaller(zigzag(word), difference));
    }
    codes |= static_cast<uint32_t>(code) << 2 * index;
  }
  *codes_at = static_cast<uint8_t>(codes);
  return out;
}

FLATRING_DETAIL_OUTLINE uint8_t* put_slots(uint8_t* out, const slot* record, uint32_t slots,
                                           packing_memory& memory) noexcept {
  *out++ = item_tag::slots;
  *out++ = static_cast<uint8_t>(slots);
  for (uint32_t index = 0; index != slots; ++index) {
    out = put_slot(out, record[index], memory.like(index));
  }
  return out;
}

// The tag and the words of a new site. Its times are still to follow.
FLATRING_DETAIL_INLINE uint8_t* put_new_site(uint8_t* out, const slot& record, bool is_parent,
                                             packing_memory& memory) noexcept {
  uint8_t* const tag_at = out++;
  uint32_t tag = item_tag::new_site;
  if (!is_short(record.words[0])) tag |= new_site_bit::has_head;
  if (is_parent) tag |= new_site_bit::is_parent;
  auto& before = memory.new_words[tag & new_site_bit::has_head];
  const auto step = static_cast<int32_t>(record.words[0] - before[0]);
  if (step == 0) {
    tag |= new_site_bit::same_first;
  } else {
    if (step % 4 == 0) tag |= new_site_bit::aligned_first;
    out = put_number(out, zigzag(static_cast<uint32_t>(step % 4 == 0 ? step / 4 : step)));
  }
  if (record.words[1] - before[1] == 1) {
    tag |= new_site_bit::next_second;
  } else {
    out = put_number(out, zigzag(record.words[1] - before[1]));
  }
  *tag_at = static_cast<uint8_t>(tag);
  before[0] = record.words[0];
  before[1] = record.words[1];
  return out;
}

// `first_stamp` is the fourth word of the page's first slot as a time, or 0 for an empty page.
FLATRING_DETAIL_OUTLINE uint8_t* put_header(uint8_t* out, const page_header& page,
                                            uint32_t first_stamp, packed_header& last) noexcept {
  packed_header packed;
  copy_slot_pair(&packed, &page);
  packed.early -= first_stamp;
  packed.surplus = static_cast<uint8_t>(page.slots - page.events);
  packed.slots = page.slots;
  packed.sequence = page.sequence;

  last.advance();
  uint32_t changes = 0;
  for (size_t at = 0; at != sizeof packed; at += 4) {
    changes |= load_word(&packed, at) ^ load_word(&last, at);
  }
  *out++ = changes == 0 ? item_tag::expected_page : item_tag::page;
  if (changes == 0) return out;
  out = put_slot(out, *at_offset<slot>(&packed), *at_offset<slot>(&last));
  return put_slot(out, *at_offset<slot>(&packed, slot_bytes), *at_offset<slot>(&last, slot_bytes));
}

}  // namespace flatring::detail
