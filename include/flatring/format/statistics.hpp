// SPDX-License-Identifier: MIT
//
// What fold() keeps, and the two messages in which it leaves the device.
// See docs/reference/formats.md.
//
// In an image with image_layout::has_statistics, three parts end where the ledger begins: the
// entries, two buffers for runs, and a statistics_state.
#pragma once

#include "histogram.hpp"
#include "image_checksum.hpp"

namespace flatring::detail {

inline constexpr uint32_t max_statistics_rates = 4;

// What the entries leave out.
struct FLATRING_DETAIL_MAY_ALIAS statistics_losses {
  uint64_t missed;    // events of any kind that were gone before fold() came to them
  uint64_t unplaced;  // spans that found the table full
};

// A change takes several stores. This says how to take back one that is under way, so that memory
// copied at any instant gives exact figures. Raising next_event completes the change.
struct FLATRING_DETAIL_MAY_ALIAS statistics_undo {
  static constexpr uint32_t from_saved = 1;  // a bit of `address`

  uint32_t event;    // the change is under way while next_event equals this
  uint32_t address;  // its low half: of the count, or else of what `saved` is a copy of
  uint32_t count;    // as it was
  uint32_t reserved;
  uint64_t total;
  statistics_entry saved;
};

struct FLATRING_DETAIL_MAY_ALIAS statistics_state {
  uint32_t capacity;    // in entries
  uint32_t run_bytes;   // of each buffer, its head included
  uint32_t used;        // entries
  uint32_t next_event;  // the number of the first event that is in none of the figures
  statistics_losses losses;
  uint64_t rates[max_statistics_rates];  // 0 is unknown
  uint32_t kept;                         // the buffer with the longest run: 1 or 2, or 0 for none
  uint32_t folding;                      // not 0 while fold() is at work
  uint32_t reserved[2];
  statistics_undo undo;
};
static_assert(sizeof(statistics_state) % slot_bytes == 0);

// A buffer holds this, then the run's records with no page headers between them.
struct FLATRING_DETAIL_MAY_ALIAS kept_run_head {
  static constexpr uint32_t lost_events = UINT32_MAX;  // in place of `needed`

  page_header context;  // just before the first record
  uint64_t hz;
  uint32_t bytes;   // with this head
  uint32_t needed;  // the run is whole unless this is greater
};
static_assert(sizeof(kept_run_head) % slot_bytes == 0);

// A message: one entry, as it was at one moment. It is all zero where `index` is not below `used`.
struct FLATRING_DETAIL_MAY_ALIAS statistics_report {
  uint32_t capacity;
  uint32_t used;
  uint32_t index;
  uint32_t next_event;
  statistics_losses losses;
  uint64_t hz;  // of the entry
  statistics_entry entry;
};

// A message: this, and then a part of the buffer with the longest run.
struct FLATRING_DETAIL_MAY_ALIAS kept_run_part {
  uint32_t run;
  uint32_t bytes;  // these two replace those of the buffer's head, which may have moved on
  uint32_t needed;
  uint32_t offset;  // of the part
};

constexpr uint64_t statistics_bytes(uint64_t capacity, uint64_t run_bytes) noexcept {
  return round_up(capacity * sizeof(statistics_entry), slot_bytes) + 2 * run_bytes +
         sizeof(statistics_state);
}

// The name that an entry uses, or no_name.
constexpr name_ref name_of(const statistics_entry& entry) noexcept {
  const bool is_number = (entry.tag & statistics_entry::wide_number) != 0 ||
                         (entry.identity & short_delegate_form) != 0;
  return is_number ? no_name : entry.identity;
}

// The functions below take an image whose statistics_bytes() fit before its ledger.

inline const statistics_state& statistics_of(const image_header& image) noexcept {
  return *at_offset<statistics_state>(&image, image.layout.ledger_at - sizeof(statistics_state));
}

inline const statistics_entry* entries_of(const statistics_state& table) noexcept {
  const uint32_t entries =
      round_up(table.capacity * uint32_t{sizeof(statistics_entry)}, slot_bytes);
  return at_offset<statistics_entry>(at_offset<uint8_t>(&table) - 2 * table.run_bytes - entries);
}

// Null where no run is kept.
inline const kept_run_head* kept_run_of(const statistics_state& table) noexcept {
  if (table.kept - 1 > 1 || table.run_bytes < sizeof(kept_run_head)) return nullptr;
  return at_offset<kept_run_head>(at_offset<uint8_t>(&table) - table.kept * table.run_bytes);
}

// On the device, the caller holds the lock.
inline void report_entry(const image_header& image, uint32_t index,
                         statistics_report& report) noexcept {
  const statistics_state& table = statistics_of(image);
  const statistics_undo& undo = table.undo;
  // How far the change that is under way lies into a part of the image.
  const auto distance = [&](const void* part) {
    const auto offset = static_cast<uint32_t>(address_of(part) - address_of(&image));
    return undo.event == table.next_event ? undo.address - (image.address + offset) : UINT32_MAX;
  };
  report.capacity = table.capacity;
  report.used = smaller(table.used, table.capacity);
  report.index = index;
  report.next_event = table.next_event;
  const bool in_losses = distance(&table.losses) == statistics_undo::from_saved;
  copy_slots(&report.losses, in_losses ? at_offset<statistics_losses>(&undo.saved) : &table.losses,
             1);
  if (index >= report.used) return zero_words(&report.hz, sizeof report.hz + sizeof report.entry);
  const statistics_entry* const entry = entries_of(table) + index;
  const uint32_t into = distance(entry);
  copy_bytes(&report.entry, into == statistics_undo::from_saved ? &undo.saved : entry,
             sizeof *entry);
  const uint32_t bucket = (into - uint32_t{offsetof(statistics_entry, counts)}) / 4;
  if (bucket < histogram_buckets) {
    report.entry.counts[bucket] = undo.count;
    report.entry.total = undo.total;
  }
  report.hz = table.rates[(entry->tag >> statistics_entry::rate_shift) % max_statistics_rates];
}

// Carries a frozen image's checksum over all of the above.
inline uint32_t checksum_statistics(uint32_t sum, const image_header& image) noexcept {
  const auto* const start = at_offset<uint8_t>(entries_of(statistics_of(image)));
  return checksum_range(sum, image, address_of(start) - address_of(&image), image.layout.ledger_at);
}

}  // namespace flatring::detail
