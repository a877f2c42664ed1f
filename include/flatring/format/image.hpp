// SPDX-License-Identifier: MIT
//
// The header of a tracer's memory, which lets a copy of that memory decode with no other help.
// It has the same layout at any pointer width. See docs/reference/formats.md.
#pragma once

#include "../detail/ring/byte_ring.hpp"
#include "../detail/ring/page_ring.hpp"
#include "records.hpp"
#include "system_records.hpp"

namespace flatring::detail {

// "flatRING" on a little-endian target. A big-endian one would read "talfGNIR".
inline constexpr uint32_t image_magic[2] = {0x74616C66, 0x474E4952};

// Raised only by a change that an older reader would misread. New kinds do not raise it.
inline constexpr uint8_t format_version = 2;

inline constexpr uint32_t min_page_bytes = 128;
inline constexpr uint32_t max_page_bytes = 512;
inline constexpr uint32_t max_build_id_bytes = 20;

// Fixed by the config. The regions follow each other; offsets count from the header.
struct FLATRING_DETAIL_MAY_ALIAS image_layout {
  static constexpr uint8_t stamps_count_down = 1;
  static constexpr uint8_t overwrites = 2;
  static constexpr uint8_t has_statistics = 4;  // see statistics.hpp

  uint32_t magic[2];
  uint8_t version;
  uint8_t pointer_bytes;
  uint8_t counter_bits;
  uint8_t flags;
  uint16_t header_bytes;
  uint16_t page_bytes;
  uint32_t ledger_at;
  uint32_t catalog_at;
  uint32_t tensors_at;
  uint32_t pages_at;
};

// The counts that a header has room for, so that a new status need not change its size.
inline constexpr size_t status_room = 20;
static_assert(status_count < status_room);

// Since attach(), or since a snapshot was last consumed. Each stops at UINT32_MAX.
struct FLATRING_DETAIL_MAY_ALIAS loss_counts {
  uint32_t by_status[status_room];

  // `ok` is never counted. Its place holds how many more slots the ring needed to lose nothing.
  uint32_t& excess_slots() noexcept { return by_status[0]; }
  uint32_t excess_slots() const noexcept { return by_status[0]; }
  uint32_t& operator[](status reason) noexcept { return by_status[static_cast<size_t>(reason)]; }
};

struct FLATRING_DETAIL_MAY_ALIAS image_header {
  image_layout layout;
  page_ring_state events;
  page_header next;       // of the next page; first_event leaves out a page still being filled
  uint32_t check;         // see image_check(); written last
  uint32_t address;       // low half of the header's own, to make sense of the cursor
  uint32_t checksum;      // of a frozen image; 0 for none
  uint32_t unread_event;  // the number of the first event that no reader has consumed
  uint64_t clock_hz;      // now; 0 is unknown
  uint64_t frozen_at;     // the time, while `frozen`
  byte_ring tensors;
  uint32_t catalog_used;
  uint8_t frozen;
  uint8_t build_id_bytes;
  uint8_t surplus_slots;    // in the page being filled: slots less events
  uint8_t replaceable;      // how many slots that page had after its latest context or time record
  uint32_t frozen_in_gaps;  // of the events counted as frozen, those that first_event includes
  uint8_t build_id[max_build_id_bytes];
  loss_counts losses;  // to the end of the header, which a later version may move
};
static_assert(sizeof(image_header) == 272);

// Tells a header from a stray copy of the magic and from a half-written one.
constexpr uint32_t image_check(const image_layout& layout, uint32_t ring_bytes,
                               uint32_t address) noexcept {
  return image_magic[0] + layout.page_bytes + 3 * layout.ledger_at + 5 * layout.catalog_at +
         7 * layout.tensors_at + 9 * layout.pages_at + ring_bytes + address;
}

constexpr bool has_magic(const image_layout& layout) noexcept {
  return layout.magic[0] == image_magic[0] && layout.magic[1] == image_magic[1];
}

// True where the fixed part of the header is sound, whatever its version.
constexpr bool is_sound(const image_header& header) noexcept {
  const image_layout& layout = header.layout;
  const uint32_t page = layout.page_bytes;
  const uint32_t ring = header.events.bytes;
  return has_magic(layout) && header.check == image_check(layout, ring, header.address) &&
         page >= min_page_bytes && page <= max_page_bytes && (page & (page - 1)) == 0 &&
         ring >= 2 * page && (ring & (page - 1)) == 0 && layout.ledger_at >= sizeof header &&
         layout.ledger_at <= layout.catalog_at && layout.catalog_at <= layout.tensors_at &&
         layout.tensors_at <= layout.pages_at && ring <= UINT32_MAX - layout.pages_at;
}

constexpr uint32_t image_bytes(const image_header& header) noexcept {
  return header.layout.pages_at + header.events.bytes;
}

}  // namespace flatring::detail
