// SPDX-License-Identifier: MIT
//
// Turns copies of pages into the items of packed frames. format/packing.hpp defines them.
//
// It packs any bytes without loss, and may stop between two records to go on in the next frame.
#pragma once

#include "../../format/walk.hpp"
#include "../recording/layout.hpp"
#include "item_writer.hpp"

namespace flatring::detail {

// All zero is a packer that has no page, and is due for a reset.
template <class Config>
class page_packer {
  using sizes = layout<Config>;

  static_assert(Config::stream_sites <= max_stream_sites,
                "flatring: lower stream_sites to 4096 or less");
  static_assert(Config::stream_reset_frames >= 1 && Config::stream_reset_frames <= UINT16_MAX,
                "flatring: keep stream_reset_frames between 1 and 65535");

 public:
  // A frame of this size has room for its opening numbers, a page's header and any one record.
  static constexpr uint32_t least_frame_bytes =
      round_up(12 + (2 + sizes::record_slots) * max_slot_bytes, 4);

  // While there is no page: where to copy the next, before calling begin_page().
  void* page_room() noexcept { return &page_; }
  void begin_page() noexcept { stage_ = stage::header; }

  bool has_page() const noexcept { return stage_ != stage::none; }
  const page_header& header() const noexcept { return page_.header; }

  // True where the next item has to begin a frame, which resets the predictions. That waits for
  // the end of a page, so that the host needs nothing from before.
  bool needs_reset() const noexcept { return stage_ == stage::header && frames_left_ == 0; }

  // Call this when a frame is full, or is sent before it is.
  void close_frame() noexcept {
    if (frames_left_ != 0) --frames_left_;
  }

  // For predictions that the host cannot have. A page that is under way is packed once more.
  void start_afresh() noexcept {
    frames_left_ = 0;
    if (has_page()) begin_page();
  }

  // Writes what a frame opens with. `distance` counts the frames since the last packed one.
  uint8_t* open_frame(uint8_t* out, uint32_t distance) noexcept {
    const bool resets = needs_reset();
    if (resets) {
      zero_words(&memory_, sizeof memory_);
      zero_words(index_, sizeof index_);
      sites_[0].first = head_form;  // no sound record has this head
      sites_[0].form = site_form::state;
      sites_[0].next = 0;
      last_interrupt_ = 0;
      frames_left_ = Config::stream_reset_frames;
      *out++ = 0;
    }
    return put_number(out, resets ? uint32_t{Config::stream_sites} : distance);
  }

  // Packs as much of the page as fits before `end`, and returns where its items end.
  // It calls note(first, last) for the records whose names no known site has, and stops where that
  // returns false.
  template <class Note>
  FLATRING_DETAIL_INLINE uint8_t* pack(uint8_t* out, const uint8_t* end, Note note) noexcept {
    if (stage_ == stage::header) {
      if (end - out <= 2 * ptrdiff_t{max_slot_bytes}) return out;
      if (header().run_name != memory_.header.run_name && is_literal(header().run_name)) {
        const slot named_span = {{header().run_name, 0, 0, 0}};
        if (!note(&named_span, &named_span + 1)) return out;
      }
      page_.header.slots =
          static_cast<uint8_t>(smaller<uint32_t>(header().slots, sizes::page_slots));
      const uint32_t first_stamp = header().slots != 0 ? page_.slots[0].words[3] ^ stamp_mask : 0;
      out = put_header(out, header(), first_stamp, memory_.header);
      next_ = 0;
      stage_ = stage::records;
    }
    const slot* const last = page_.slots + header().slots;
    progress now = {out, page_.slots + next_};
    const uint8_t* const limit = end - max_slot_bytes;
    do {
      put_usual_records(now, last, limit);
    } while (now.at != last && now.out <= limit && put_any_record(now, last, end, note));
    next_ = static_cast<uint8_t>(now.at - page_.slots);
    if (now.at == last) stage_ = stage::none;
    return now.out;
  }

 private:
  enum class stage : uint8_t { none, header, records };
  using site_number = typename choose<Config::stream_sites <= UINT8_MAX, uint8_t, uint16_t>::type;
  static constexpr auto buckets = static_cast<uint32_t>(buckets_for(Config::stream_sites));
  static constexpr uint32_t spare_site = Config::stream_sites + 1;  // for those that find no room
  static constexpr uint32_t stamp_mask = sizes::port::stamps_count_down ? UINT32_MAX : 0;

  struct progress {
    uint8_t* out;
    const slot* at;
  };

  FLATRING_DETAIL_INLINE static bool begins_before(const slot& span, uint32_t stamp) noexcept {
    return static_cast<int32_t>((span.words[2] ^ stamp_mask) - (stamp ^ stamp_mask)) < 0;
  }

  FLATRING_DETAIL_INLINE bool is_site_of(uint32_t number, const slot& record) const noexcept {
    return sites_[number].first == record.words[0] && sites_[number].second == record.words[1];
  }

  // A shorter way to the same items, for the two that make up most of a trace: the span that is
  // expected, and the same interrupt as last time. It stops at any other record.
  FLATRING_DETAIL_OUTLINE void put_usual_records(progress& now, const slot* last,
                                                 const uint8_t* limit) noexcept {
    uint8_t* out = now.out;
    const slot* at = now.at;
    for (; at != last && out <= limit; ++at) {
      const uint32_t expected = sites_[memory_.position.site].next;
      if (is_site_of(expected, *at) && sites_[expected].form == site_form::span) {
        memory_.position.site = expected;
        out = put_times(out, sites_[expected], site_form::span, *at, true);
      } else if (last_interrupt_ != 0 && is_site_of(last_interrupt_, *at)) {
        packing_site& site = sites_[last_interrupt_];
        out = put_times(put_site_number(out, last_interrupt_), site, site_form::interrupt, *at,
                        false);
      } else {
        break;
      }
    }
    now.out = out;
    now.at = at;
  }

  // False where the record has to wait for the next frame.
  template <class Note>
  FLATRING_DETAIL_OUTLINE bool put_any_record(progress& now, const slot* last, const uint8_t* end,
                                              Note note) noexcept {
    const slot* const at = now.at;
    uint8_t* out = now.out;
    if (!is_short(at->words[0]) && slots_of(at->words[0]) != 1) {
      // A malformed record goes slot by slot, for the host to report.
      const uint32_t claimed = record_slots(at, last);
      const uint32_t slots = claimed != 0 && claimed <= sizes::record_slots ? claimed : 1;
      const bool fits = static_cast<size_t>(end - out) >= 2 + slots * max_slot_bytes;
      if (!fits || !note(at, at + slots)) return false;
      now.out = put_slots(out, at, slots, memory_);
      now.at += slots;
      return true;
    }

    packing_position& position = memory_.position;
    slot record = {{at->words[0], at->words[1], at->words[2], at->words[3]}};
    swap_run_words(record);
    uint32_t number = sites_[position.site].next;
    const bool is_expected = is_site_of(number, record);
    if (!is_expected) {
      site_number& entry = entry_for(record);
      number = entry;
      if (number != 0) {
        out = put_site_number(out, number);
      } else {
        if (!note(at, at + 1)) return false;
        // Nothing leaves a full table before the next reset. A cycle of too many sites would
        // otherwise push each one out just before it is needed.
        number = memory_.sites + 1;
        if (number != spare_site) entry = static_cast<site_number>(++memory_.sites);
        const bool is_parent = begins_before(record, position.stamp);
        position.begin_site(sites_[number], record, is_parent);
        out = put_new_site(out, record, is_parent, memory_);
      }
    }
    packing_site& site = sites_[number];
    if (number != spare_site) {
      position.move_to(sites_, number);
      if (site.form == site_form::interrupt) last_interrupt_ = number;
    }
    now.out = put_times(out, site, site.form, record, is_expected);
    ++now.at;
    return true;
  }

  FLATRING_DETAIL_HOT uint8_t* put_times(uint8_t* out, packing_site& site, site_form form,
                                         const slot& stored, bool is_expected) noexcept {
    const slot record = {{0, 0, stored.words[2], stored.words[3]}};  // no store below can change it
    const site_times times = memory_.position.times_of(site, form, record);
    const uint32_t gap = zigzag(times.gap - site.last.gap);
    const uint32_t value = zigzag(times.value - site.last.value);
    memory_.position.pass(site, form, times, record);
    if (gap < item_tag::expected_site) {
      *out++ = static_cast<uint8_t>(gap);  // for an expected site, this is also the tag
    } else {
      if (is_expected) *out++ = item_tag::expected_site;
      out = put_number(out, gap);
    }
    return put_number(out, value);
  }

  // The entry of the index that holds the record's site, or else the empty one where it belongs.
  // At most half of the entries fill, so each search ends.
  FLATRING_DETAIL_INLINE site_number& entry_for(const slot& record) noexcept {
    const uint32_t hash = (record.words[0] * hash_multiplier + record.words[1]) * hash_multiplier;
    uint32_t bucket = hash >> (32 - __builtin_ctz(buckets));
    while (index_[bucket] != 0 && !is_site_of(index_[bucket], record)) {
      bucket = (bucket + 1) % buckets;
    }
    return index_[bucket];
  }

  FLATRING_DETAIL_INLINE static uint8_t* put_site_number(uint8_t* out, uint32_t number) noexcept {
    constexpr uint32_t near_sites = item_tag::far_site - item_tag::near_site;
    if (Config::stream_sites <= near_sites || number <= near_sites) {
      *out = static_cast<uint8_t>(item_tag::near_site + number - 1);
      return out + 1;
    }
    *out = item_tag::far_site;
    return put_number(out + 1, number);
  }

  packing_memory memory_ = {};
  uint32_t last_interrupt_ = 0;  // its site
  uint16_t frames_left_ = 0;     // in which a page may begin before the next reset
  uint8_t next_ = 0;             // the first slot that is still to be packed
  stage stage_ = stage::none;
  alignas(4) site_number index_[buckets] = {};
  struct {
    page_header header;
    slot slots[sizes::page_slots];
  } page_ = {};
  packing_site sites_[spare_site + 1] = {};
};

}  // namespace flatring::detail
