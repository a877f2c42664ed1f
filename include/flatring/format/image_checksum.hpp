// SPDX-License-Identifier: MIT
//
// The checksum of a frozen image, which freeze() stores and the host verifies.
// See docs/reference/formats.md.
//
// Calls go on after a freeze, so it covers only what they leave alone. The few that do change a
// covered byte set it to 0, and the image is then unchecked, not damaged.
// `image` is a sound header, which the rest of its memory follows.
#pragma once

#include "checksum.hpp"
#include "image.hpp"

namespace flatring::detail {

// The low byte is late_check(). A checksum whose other bits are all 0 is none.
inline constexpr uint32_t late_check_mask = 0xFF;

// The ring's offset past its newest record, or 0 where it is empty.
inline uint32_t ring_end(const image_header& image) noexcept {
  const auto cursor = load_word(&image.events.window.cursor);
  return cursor == 0 ? 0 : cursor - image.address - image.layout.pages_at;
}

// False where the ring's position is corrupt, and following it would lead outside the memory.
inline bool is_ring_position(const image_header& image, uint32_t end) noexcept {
  const uint32_t in_page = image.layout.page_bytes - 1U;
  return end <= image.events.bytes && end % slot_bytes == 0 && (end & in_page) != slot_bytes &&
         image.events.oldest < image.events.bytes && (image.events.oldest & in_page) == 0;
}

// Carries `sum` over the words of the image from one offset up to another.
FLATRING_DETAIL_OUTLINE uint32_t checksum_range(uint32_t sum, const image_header& image,
                                                size_t from, size_t to) noexcept {
  return checksum_words(sum, at_offset<uint8_t>(&image, from), to - from);
}

// The pages, from the oldest up to `end`. Each word of a slot has a checksum of its own, which
// lets the host work out all four at once.
inline uint32_t checksum_pages(uint32_t sum, const image_header& image, uint32_t end) noexcept {
  uint32_t next_event = image.next.first_event;
  slot sums = {{end, sum, sum, sum}};
  if (end != 0) {
    const uint32_t newest = (end - 1) & ~(image.layout.page_bytes - 1U);
    const auto* const pages = at_offset<uint8_t>(&image, image.layout.pages_at);
    // A snapshot ends the newest page. That fills in its counts, and adds to `next_event`.
    next_event -= at_offset<page_header>(pages, newest)->events;
    for (uint32_t at = image.events.oldest;; at = at == image.events.bytes ? 0 : at) {
      const slot& next = *at_offset<slot>(pages, at);
      const uint32_t last = next.words[3] & (at == newest + slot_bytes ? UINT16_MAX : UINT32_MAX);
      sums = {{checksum_step(sums.words[0], next.words[0]),
               checksum_step(sums.words[1], next.words[1]),
               checksum_step(sums.words[2], next.words[2]), checksum_step(sums.words[3], last)}};
      at += slot_bytes;
      if (at == end) break;
    }
  }
  return checksum_words(next_event, &sums, sizeof sums);
}

// All but the catalog. That comes last, because it may grow, and a reader tries each length.
// `end` has passed is_ring_position().
inline uint32_t checksum_before_catalog(const image_header& image, uint32_t end) noexcept {
  const image_layout& layout = image.layout;
  constexpr size_t losses_at = offsetof(image_header, losses);
  uint32_t sum = checksum_range(checksum_seed + image.frozen, image, 0, sizeof layout);
  sum = checksum_range(checksum_step(sum, image.frozen_in_gaps), image,
                       offsetof(image_header, unread_event),
                       offsetof(image_header, tensors) + offsetof(byte_ring, filling_from));
  sum = checksum_range(sum, image, losses_at, losses_at + 4 * static_cast<size_t>(status::frozen));

  for (uint32_t at = layout.ledger_at; layout.catalog_at - at >= ledger_entry_bytes;
       at += ledger_entry_bytes) {
    const bool is_span = kind_of(load_word(&image, at)) == record_kind::open_span;
    const size_t bytes =
        is_span ? offsetof(open_span_record, ended_while_frozen) : ledger_entry_bytes;
    sum = checksum_range(sum, image, at, at + bytes);
  }

  const uint32_t tensor_room = layout.pages_at - layout.tensors_at;
  const ring_position head = image.tensors.head;
  const uint32_t tensor_bytes = head.lap != 0 ? tensor_room : smaller(head.offset, tensor_room);
  sum = checksum_range(sum, image, layout.tensors_at, layout.tensors_at + tensor_bytes);
  return checksum_pages(sum, image, end);
}

// The XOR of the bytes that a call seldom changes after a freeze, but may: the build id and the
// counts of the statuses after `frozen`. The count of `frozen` itself rises all the time.
inline uint32_t late_check(const image_header& image) noexcept {
  uint32_t check = image.build_id_bytes;
  for (const uint8_t byte : image.build_id) check ^= byte;
  for (size_t reason = static_cast<size_t>(status::frozen) + 1; reason != status_room; ++reason) {
    check ^= image.losses.by_status[reason];
  }
  check ^= check >> 16;
  return (check ^ check >> 8) & late_check_mask;
}

}  // namespace flatring::detail
