// SPDX-License-Identifier: MIT
//
// Packed frames: the items, and the predictions that device and host keep in step.
// See docs/reference/formats.md.
//
// A site is a place in the firmware that logs one-slot records: the first two words of such a
// record. Both ends remember each site's last times and which site came next, so a record that
// repeats its past is sent as two small differences. All arithmetic is modulo 2^32.
#pragma once

#include "records.hpp"

namespace flatring::detail {

inline constexpr uint32_t max_stream_sites = 4096;

// The first byte of an item. A number is LEB128, and a difference is zigzag and then LEB128.
namespace item_tag {
enum : uint8_t {
  // Below this, the tag is itself the zigzag of the gap's difference. The value's follows.
  expected_site = 0x7F,  // the site that came next last time; the two differences follow
  near_site = 0x80,      // plus the site's number, less 1; the same
  far_site = 0xD0,       // the site's number; the same
  expected_page = 0xD1,  // a page begins, whose packed_header is the last one, advanced
  page = 0xD2,           // a page begins; the two slots of its packed_header follow
  slots = 0xD3,          // a count, then so many slots
  padding = 0xD4,
  new_site = 0xE0,  // plus the bits below; then its words, the gap and the value
};
}  // namespace item_tag

// The words of a new site are differences from those of the last new one, with or without a head.
namespace new_site_bit {
enum : uint8_t {
  has_head = 1,
  is_parent = 2,
  same_first = 4,     // the first word's difference is 0, and is left out
  aligned_first = 8,  // it is a multiple of four, and is sent as a quarter
  next_second = 16,   // the second word's difference is 1, and is left out
};
}  // namespace new_site_bit

// A slot is sent as a byte with two of these bits for each word, and then what they promise.
enum class word_code : uint8_t { same, zero, difference, whole };

constexpr uint32_t zigzag(uint32_t number) noexcept { return number << 1 ^ (0 - (number >> 31)); }
constexpr uint32_t unzigzag(uint32_t code) noexcept { return code >> 1 ^ (0 - (code & 1)); }

// What a site's gap and value are. "The last" is the last record of one of the first three forms.
enum class site_form : uint8_t {
  span,       // from the last stamp to its start; its duration
  parent,     // from the last stamp to its end; from its start to the last start
  point,      // from the last stamp to its own; its third word
  interrupt,  // from the site's own last stamp to its start; its duration
  state,      // has no stamp: the change of its fourth word; its third word
};

// The last two come at any moment, so they leave the order and the times of the others alone.
constexpr bool is_apart(site_form form) noexcept { return form >= site_form::interrupt; }

constexpr bool gap_ends_at_start(site_form form) noexcept {
  return form == site_form::span || form == site_form::interrupt;
}

constexpr site_form form_of(uint32_t first_word, bool is_parent) noexcept {
  if (is_short(first_word)) return is_parent ? site_form::parent : site_form::span;
  const record_kind kind = kind_of(first_word);
  if (kind == record_kind::interrupt || kind == record_kind::interrupt_return) {
    return site_form::interrupt;
  }
  return (first_word & head_stamped) != 0 ? site_form::point : site_form::state;
}

// A run's number changes and its name does not, so those two words change places, in and out.
FLATRING_DETAIL_INLINE void swap_run_words(slot& record) noexcept {
  if (is_short(record.words[0]) || kind_of(record.words[0]) != record_kind::timed_run) return;
  const uint32_t second = record.words[1];
  record.words[1] = record.words[2];
  record.words[2] = second;
}

struct site_times {
  uint32_t gap;
  uint32_t value;
};

struct packing_site {
  uint32_t first;
  uint32_t second;
  site_times last;
  uint32_t stamp;
  uint16_t next;  // the site that followed it last time, or 0
  site_form form;
};

// Where the records have come to. Sites are numbered from 1, and site 0 stands before the first.
// `form` is always the site's own. It is passed apart, so that a constant can take its place.
struct packing_position {
  uint32_t site;
  uint32_t start;
  uint32_t stamp;

  // For a record of a site that has not been seen before. Its times are then sent whole.
  FLATRING_DETAIL_INLINE void begin_site(packing_site& fresh, const slot& record,
                                         bool is_parent) const noexcept {
    fresh.first = record.words[0];
    fresh.second = record.words[1];
    fresh.last.gap = fresh.last.value = 0;
    fresh.stamp = stamp;
    fresh.next = 0;
    fresh.form = form_of(record.words[0], is_parent);
  }

  FLATRING_DETAIL_INLINE site_times times_of(const packing_site& at, site_form form,
                                             const slot& record) const noexcept {
    const uint32_t base = is_apart(form) ? at.stamp : stamp;
    const uint32_t third = record.words[2];
    if (gap_ends_at_start(form)) return {third - base, record.words[3] - third};
    return {record.words[3] - base, form == site_form::parent ? start - third : third};
  }

  // The reverse: fills in the record's last two words.
  void apply(const packing_site& at, site_times times, slot& record) const noexcept {
    const uint32_t time = (is_apart(at.form) ? at.stamp : stamp) + times.gap;
    const uint32_t third = at.form == site_form::parent ? start - times.value : times.value;
    record.words[2] = gap_ends_at_start(at.form) ? time : third;
    record.words[3] = gap_ends_at_start(at.form) ? time + times.value : time;
  }

  // Learns a record's times.
  FLATRING_DETAIL_INLINE void pass(packing_site& at, site_form form, site_times times,
                                   const slot& record) noexcept {
    at.last.gap = times.gap;
    at.last.value = times.value;
    if (is_apart(form)) {
      at.stamp = record.words[3];
    } else {
      start = form == site_form::point ? record.words[3] : record.words[2];
      stamp = record.words[3];
    }
  }

  // Learns which site came next. A site that found the table full has no part in the order.
  FLATRING_DETAIL_INLINE void move_to(packing_site* sites, uint32_t number) noexcept {
    if (is_apart(sites[number].form)) return;
    sites[site].next = static_cast<uint16_t>(number);
    site = number;
  }
};

// A page's header, arranged so that little of it changes from one page to the next.
struct FLATRING_DETAIL_MAY_ALIAS packed_header {
  uint32_t early;  // the low half of the time, less the fourth word of the first slot as a stamp
  uint32_t time_high;
  uint32_t first_event;
  uint32_t run;
  name_ref run_name;
  int32_t bundled_input;
  uint32_t chain_and_task;
  uint8_t surplus;  // slots less events
  uint8_t slots;
  uint16_t sequence;

  // Turns it into the header that the next page is expected to have.
  FLATRING_DETAIL_INLINE void advance() noexcept {
    first_event += static_cast<uint8_t>(slots - surplus);
    ++sequence;
  }
};
static_assert(sizeof(packed_header) == sizeof(page_header));

// So many slots of the last longer record predict those of the next.
inline constexpr uint32_t remembered_slots = 3;

// All that is predicted besides the sites. A reset makes it all zero.
struct packing_memory {
  packed_header header;
  slot longer_record[remembered_slots + 1];  // the last stands for each later slot in turn
  uint32_t new_words[2][2];                  // of the last new site, without and with a head
  packing_position position;
  uint32_t sites;  // in use

  FLATRING_DETAIL_INLINE slot& like(uint32_t index) noexcept {
    return longer_record[smaller(index, remembered_slots)];
  }
};

}  // namespace flatring::detail
