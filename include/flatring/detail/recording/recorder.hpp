// SPDX-License-Identifier: MIT
//
// Puts records into the event ring, keeps the time, and counts what is lost. Knows no event kinds.
//
// Context: members marked "locked" need the caller to hold the lock; the rest take it themselves.
// Stores are ordered so that memory copied at any instant holds whole records only.
#pragma once

#include "../../format/walk.hpp"
#include "event_pages.hpp"
#include "layout.hpp"

namespace flatring::detail {

// What a tracer writes through while it is detached or frozen: every record takes the slow path,
// so the hot path needs no test of its own. Never written; const would cost flash.
inline write_window closed_window;

FLATRING_DETAIL_HOT void add_saturating(uint32_t& counter, uint32_t amount) noexcept {
  if (__builtin_add_overflow(counter, amount, &counter)) counter = UINT32_MAX;
}

struct handler_state {
  uint16_t interrupted_task = 0;  // to go back to, while `open`
  uint8_t open = 0;               // FLATRING_INTERRUPT scopes
};

template <class Config>
class recorder {
 public:
  using config = Config;
  using sizes = layout<Config>;
  using port = typename sizes::port;
  using scoped_lock = typename port::scoped_lock;
  using start_time = typename port::start_time;
  using paging = event_pages<Config>;

  // `memory` is 16-byte aligned and holds the fixed regions and `ring_bytes` of pages.
  FLATRING_DETAIL_INLINE void attach(void* memory, uint32_t ring_bytes, uint64_t hz) noexcept {
    detach();
    handlers = {};
    auto& fresh = *at_offset<tracer_state>(memory);
    zero_words(memory, sizes::catalog_at);
    copy_slot_pair(&fresh.layout, &sizes::stored);
    fresh.events.bytes = ring_bytes;
    fresh.next.bundled_input = -1;
    fresh.clock_hz = hz;
    const auto address = static_cast<uint32_t>(address_of(memory));
    fresh.address = address;
    if constexpr (sizeof(void*) > 4) fresh.anchor = literal_anchor;
    fresh.losses[status::not_attached] = unattached_;
    unattached_ = 0;
    read_clock();
    port::publish(memory, sizes::catalog_at);
    fresh.check = image_check(sizes::stored, ring_bytes, address);
    state_ = &fresh;
    keep_order();
    window_ = &fresh.events.window;
    publish_header();
  }

  FLATRING_DETAIL_INLINE void detach() noexcept {
    window_ = &closed_window;
    keep_order();
    state_ = nullptr;
    keep_order();
  }

  // Null while detached.
  FLATRING_DETAIL_INLINE tracer_state* state() const noexcept { return state_; }
  FLATRING_DETAIL_INLINE bool recording() const noexcept { return window_ != &closed_window; }
  uint32_t unattached_events() const noexcept { return unattached_; }

  // Locked. Refuses everything from now on. A write that this interrupted may still finish.
  void stop() noexcept {
    if (!recording()) return;
    window_ = &closed_window;
    state_->frozen_at = read_clock();
    state_->frozen = 1;
    publish_header();
  }

  // Locked. Records again after stop().
  void resume() noexcept {
    if (state_ == nullptr) return;
    // Go on in a new page, whose header shows the refused events as a gap and restates the context.
    paging::seal(*state_);
    state_->next.first_event += state_->losses[status::frozen] - state_->frozen_in_gaps;
    state_->frozen_in_gaps = state_->losses[status::frozen];
    state_->triggered = false;
    state_->frozen = 0;
    window_ = &state_->events.window;
    publish_header();
  }

  // Locked. The time in full.
  FLATRING_DETAIL_INLINE uint64_t read_clock() noexcept {
    advance_clock(static_cast<reading>(Config::port::now()));
    return time_;
  }

  FLATRING_DETAIL_INLINE uint64_t now() noexcept {
    if constexpr (port::counter_bits == 64) {
      return port::extend(0, Config::port::now());
    } else {
      const scoped_lock lock;
      return read_clock();
    }
  }

  FLATRING_DETAIL_INLINE start_time span_start() noexcept {
    if constexpr (port::raw_stamps) {
      return static_cast<uint32_t>(Config::port::now());
    } else {
      return now();
    }
  }

  // Locked. Reads the clock. If half a wrap has passed since the page last stated the whole time,
  // it stores a time record, so that later stamps stay unambiguous.
  FLATRING_DETAIL_INLINE uint64_t keep_time() noexcept {
    const uint64_t time = read_clock();
    if (recording() && (time - state_->next.time) >> 31 != 0) mark_time();
    return time;
  }

  // Locked. The stamp for a record that is stored under the same lock.
  FLATRING_DETAIL_INLINE uint32_t stamp() noexcept {
    if constexpr (port::raw_stamps) {
      return static_cast<uint32_t>(Config::port::now());
    } else {
      return static_cast<uint32_t>(keep_time());
    }
  }

  // Locked. Stores a record of one slot, which counts as an event. If it is not one, the caller
  // adds 1 to surplus_slots.
  FLATRING_DETAIL_INLINE bool put_short(uint32_t first, uint32_t second, uint32_t third,
                                        uint32_t stamp) noexcept {
    write_window& window = *window_;
    slot* at = window.cursor;
    if (__builtin_expect(address_of(at) >= address_of(window.limit), 0)) {
      at = make_room(is_short(first) ? short_head : first, stamp);
      if (at == nullptr) return false;
      // make_room() has put the same reading in time_. Taking it from there spares the hot path
      // from saving `stamp` across the call.
      stamp = static_cast<uint32_t>(port::stamps_count_down ? ~time_ : time_);
    }
    at->words[0] = first;
    at->words[1] = second;
    at->words[2] = third;
    at->words[3] = stamp;
    commit(window, at, 1);
    return true;
  }

  // Locked. The same without the slow path, for a caller that is out of line and would have to
  // save registers for it. False, with nothing counted, where the caller must take the usual way.
  FLATRING_DETAIL_INLINE bool try_put_short(uint32_t first, uint32_t second, uint32_t third,
                                            uint32_t stamp) noexcept {
    return window_->has_room(1) && put_short(first, second, third, stamp);
  }

  // Locked. put_short(), stamped now.
  FLATRING_DETAIL_HOT bool put_stamped(uint32_t first, uint32_t second, uint32_t third) noexcept {
    return put_short(first, second, third, stamp());
  }

  // The hot path: takes the lock, and stores a one-slot event that is stamped now.
  FLATRING_DETAIL_HOT bool append_short(uint32_t first, uint32_t second, uint32_t third) noexcept {
    const scoped_lock lock;
    return put_stamped(first, second, third);
  }

  // Locked. Stores a record that has a head, and stamps it if the head says so.
  FLATRING_DETAIL_OUTLINE bool put(void* record) noexcept {
    const uint32_t head = load_word(record);
    const uint32_t slots = slots_of(head);
    const uint32_t events = (head & head_event) != 0 ? 1 : 0;
    const bool stamped = (head & head_stamped) != 0;
    write_window& window = *window_;
    const uint32_t time = port::raw_stamps || stamped || !window.has_room(slots) ? stamp() : 0;
    slot* const at = window.has_room(slots) ? window.cursor : make_room(head, time);
    if (at == nullptr) return false;
    paging::add_surplus(*state_, slots - events);
    if (stamped) store_word(record, stamp_at, time);
    copy_slots(at, record, slots);
    commit(window, at, slots);
    return true;
  }

  FLATRING_DETAIL_INLINE status append(void* record) noexcept {
    const scoped_lock lock;
    return outcome(put(record));
  }

  // Locked. Stores a one-slot record of the context or the time. It replaces the last record if
  // that has the same head, so task switches or clock wraps with no event between them take one
  // slot.
  void put_state(const void* record) noexcept {
    if (!recording()) return;
    tracer_state& state = *state_;
    slot*& cursor = state.events.window.cursor;
    const bool before_first_event = cursor == state.run_start;
    if (state.replaceable != 0 && state.replaceable == paging::slots_filled(state) &&
        cursor[-1].words[0] == load_word(record)) {
      --cursor;
      --state.surplus_slots;
      publish_header();
    }
    // The next page's header carries the same state, so this never opens one.
    if (paging::has_room_in_page(state, 1)) {
      copy_slots(cursor, record, 1);
      ++state.surplus_slots;
      commit(state.events.window, cursor, 1);
      state.replaceable = static_cast<uint8_t>(paging::slots_filled(state));
      if (before_first_event) state.run_start = cursor;
    } else if (state.losses[status::ring_full] != 0) {
      add_saturating(state.losses.excess_slots(), 1);  // a larger ring would have stored it
    }
  }

  // Why the last record was refused, if it was.
  FLATRING_DETAIL_INLINE status outcome(bool stored) const noexcept {
    if (stored) return status::ok;
    if (recording()) return status::ring_full;
    return state_ != nullptr ? status::frozen : status::not_attached;
  }

  // Counts a status, and returns it.
  FLATRING_DETAIL_OUTLINE status refuse(status reason) noexcept {
    const scoped_lock lock;
    count(reason, loses_event(reason) || state_ != nullptr ? 1 : 0);
    return reason;
  }

  // Locked. Adds to the count of a status, and tells the config's on_refusal().
  FLATRING_DETAIL_INLINE void count(status reason, uint32_t amount = 1) noexcept {
    count_in(state_ != nullptr ? state_->losses[reason] : unattached_, reason, amount);
  }
  FLATRING_DETAIL_INLINE void count_in(uint32_t& counter, status reason, uint32_t amount) noexcept {
    add_saturating(counter, amount);
    publish_header();
    Config::on_refusal(reason);
  }

  // Locked. Makes the header visible to whoever reads memory from outside.
  FLATRING_DETAIL_INLINE void publish_header() const noexcept {
    if constexpr (cleans_cache<typename Config::port>) {
      if (state_ != nullptr) port::publish(state_, sizeof(image_header));
    }
    keep_order();
  }

  // A bit for each category that is switched off at run time.
  uint32_t masked_categories() const noexcept { return masked_categories_; }
  void mask_categories(uint32_t mask) noexcept { masked_categories_ = mask; }

  handler_state handlers;

 private:
  static constexpr uint32_t short_head = make_head(record_kind{}, head_event, slot_bytes);
  using reading = typename choose<port::counter_bits <= 32, uint32_t, uint64_t>::type;

  FLATRING_DETAIL_HOT void advance_clock(reading counter) noexcept {
    time_ = port::extend(time_, counter);
  }

  FLATRING_DETAIL_INLINE static void commit(write_window& window, slot* at,
                                            uint32_t slots) noexcept {
    port::publish(at, size_t{slots} * slot_bytes);
    window.cursor = at + slots;
    port::publish(&window, sizeof window);
  }

  FLATRING_DETAIL_OUTLINE void mark_time() noexcept {
    const time_record mark = {make_head(record_kind::time, 0, sizeof mark), 0, time_};
    put_state(&mark);
    state_->next.time = time_;
  }

  // The slow path. Returns where the record may be written, or null after counting the refusal.
  FLATRING_DETAIL_OUTLINE slot* make_room(uint32_t head, uint32_t stamp) noexcept {
    const uint32_t events = (head & head_event) != 0 ? 1 : 0;
    if constexpr (port::raw_stamps) advance_clock(stamp);
    if constexpr (Config::triggers) {
      if (recording() && state_->triggered) {
        if (paging::trigger_is_complete(*state_, slots_of(head))) {
          stop();
        } else if (paging::has_room_in_page(*state_, slots_of(head))) {
          return window_->cursor;
        }
      }
    }
    if (!recording()) {
      count(state_ != nullptr ? status::frozen : status::not_attached, events);
      return nullptr;
    }

    tracer_state& state = *state_;
    paging::seal(state);
    auto pages = paging::ring(state);
    auto& page = pages.template header<page_header>(state.events.next);
    const uint32_t following = pages.after(state.events.next);
    if (pages.full()) {
      if (!sizes::overwrites || state.events.pins != 0) {
        state.next.first_event += events;
        // A larger ring would need the record's slots, and up to one fewer that the record may
        // leave unused at the end of a page.
        add_saturating(state.losses.excess_slots(), 2 * slots_of(head) - 1);
        count_in(state.losses[status::ring_full], status::ring_full, events);
        return nullptr;
      }
      add_saturating(state.losses[status::overwritten], page.events);
      add_saturating(state.losses.excess_slots(), sizes::page_slots);
      state.events.oldest = following;
    }
    state.events.next = following;
    publish_header();
    state.next.time = time_;
    slot* const first = copy_slot_pair(&page, &state.next);
    ++state.next.sequence;
    port::publish(&page, sizeof page);
    publish_header();  // a cache must not show the cursor before the sequence number
    pages.open(first);
    if constexpr (Config::triggers) {
      if (state.triggered) state.events.window.limit = nullptr;  // come here for each record
    }
    publish_header();
    state.filling = &page;
    return first;
  }

  write_window* window_ = &closed_window;
  tracer_state* state_ = nullptr;
  uint64_t time_ = 0;
  uint32_t unattached_ = 0;
  uint32_t masked_categories_ = 0;
};

}  // namespace flatring::detail
