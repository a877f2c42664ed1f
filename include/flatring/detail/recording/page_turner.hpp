// SPDX-License-Identifier: MIT
//
// The state of a tracer outside its memory, and the slow path of recording: turning pages, keeping
// the time unambiguous and counting what is lost. recorder.hpp adds the ways to store a record.
//
// Context: members marked "locked" need the caller to hold the lock.
// Stores are ordered so that memory copied at any instant holds whole records only.
#pragma once

#include "../../format/walk.hpp"
#include "event_pages.hpp"
#include "layout.hpp"
#include "running_time.hpp"

namespace flatring::detail {

// What a tracer writes through while it is detached or frozen: every record takes the slow path,
// so the hot path needs no test of its own. Never written; const would cost flash.
inline write_window closed_window;

FLATRING_DETAIL_INLINE uint32_t saturating_sum(uint32_t first, uint32_t second) noexcept {
  return __builtin_add_overflow(first, second, &first) ? UINT32_MAX : first;
}
FLATRING_DETAIL_HOT void add_saturating(uint32_t& counter, uint32_t amount) noexcept {
  counter = saturating_sum(counter, amount);
}

// The interrupt handlers that are open. See interrupt_writer.hpp.
struct handler_state {
  uint32_t innermost = 0;    // the task of the handler that is running, or 0
  uint16_t interrupted = 0;  // while the current task is an interrupt: the one to go back to
  bool announced = false;    // true if any of the open handlers is announced
};

// The window of a handler that is not announced. It has no room, and it brings the code that
// announces the handler, so firmware that traces no interrupts does not link that code.
struct FLATRING_DETAIL_MAY_ALIAS handler_window {
  write_window window;
  slot* (*announce)(void* page_turner, uint32_t slots) noexcept;
};

template <class Config>
class page_turner {
 public:
  using config = Config;
  using sizes = layout<Config>;
  using port = typename sizes::port;
  using scoped_lock = typename port::scoped_lock;
  using paging = event_pages<Config>;

  // `memory` is 16-byte aligned and holds the fixed regions and `ring_bytes` of pages.
  FLATRING_DETAIL_INLINE void attach(void* memory, uint32_t ring_bytes, uint64_t hz) noexcept {
    detach();
    auto& fresh = *at_offset<tracer_state>(memory);
    zero_words(memory, sizes::catalog_at);
    copy_slot_pair(&fresh.layout, &sizes::stored);
    fresh.events.bytes = ring_bytes;
    fresh.next.bundled_input = -1;
    fresh.clock_hz = hz;
    sizes::statistics::begin(fresh);
    const auto address = static_cast<uint32_t>(address_of(memory));
    fresh.address = address;
    if constexpr (sizeof(void*) > 4) fresh.anchor = literal_anchor;
    fresh.losses[status::not_attached] = unattached_;
    unattached_ = 0;
    time_.advance(time_.read());
    port::publish(memory, sizes::catalog_at);
    fresh.check = image_check(sizes::stored, ring_bytes, address);
    state_ = &fresh;
    publish_header();
  }

  FLATRING_DETAIL_INLINE void detach() noexcept {
    window = &closed_window;
    handlers = {};
    keep_order();
    state_ = nullptr;
    keep_order();
  }

  // Null while detached.
  FLATRING_DETAIL_INLINE tracer_state* state() const noexcept { return state_; }
  FLATRING_DETAIL_INLINE bool recording() const noexcept {
    return state_ != nullptr && state_->frozen == 0;
  }
  uint32_t unattached_events() const noexcept { return unattached_; }

  // Locked. Refuses everything from now on. A write that this interrupted may still finish.
  void stop() noexcept {
    if (!recording()) return;
    // Inside a handler, the window also says whether that handler is announced.
    if (handlers.innermost == 0) window = &closed_window;
    state_->events.window.limit = nullptr;
    paging::watch_clock(*state_);
    time_.advance(time_.read());
    state_->frozen_at = time_.whole();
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
    publish_header();
  }

  // Locked. Stores a one-slot record of the context or the time. It replaces the last record if
  // that has the same head, so changes or clock wraps with no event between them take one slot.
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
    state.checksum = 0;  // as in make_room()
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

  // The state that a window belongs to, if that window has a limit.
  FLATRING_DETAIL_INLINE static tracer_state& state_of(write_window& open) noexcept {
    return *at_offset<tracer_state>(at_offset<uint8_t>(&open) - offsetof(image_header, events));
  }

  // Locked. Makes the slots that were written at the cursor a part of the trace.
  FLATRING_DETAIL_INLINE static void commit(write_window& into, slot* at, uint32_t slots) noexcept {
    port::publish(at, size_t{slots} * slot_bytes);
    into.cursor = at + slots;
    port::publish(&into, sizeof into);
  }

  write_window* window = &closed_window;
  handler_state handlers;

 protected:
  using clock = running_time<typename Config::port>;

  // Returns where a record with this head may be written, or null after counting the refusal.
  // The first record after attach(), after resume() or in a handler also opens the window here.
  FLATRING_DETAIL_OUTLINE slot* make_room(uint32_t head, [[maybe_unused]] uint32_t stamp) noexcept {
    const uint32_t events = (head & head_event) != 0 ? 1 : 0;
    if constexpr (port::raw_stamps) time_.advance(stamp);
    if constexpr (Config::triggers) {
      const uint32_t slots = slots_of(head) + (handlers.innermost != 0 ? 1 : 0);
      if (recording() && state_->triggered && paging::trigger_is_complete(*state_, slots)) stop();
    }
    if (!recording()) {
      count(state_ != nullptr ? status::frozen : status::not_attached, events);
      return nullptr;
    }
    tracer_state& state = *state_;
    const write_window* const before = window;
    window = &state.events.window;
    if (handlers.innermost != 0 && before != window) {
      slot* const at = at_offset<handler_window>(before)->announce(this, slots_of(head));
      if (at != nullptr) return at;
    } else if (Config::triggers && paging::has_room_in_page(state, slots_of(head))) {
      return window->cursor;
    }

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
      loss_counts& losses = state.losses;  // no calls here: this is the longest time under the lock
      losses[status::overwritten] = saturating_sum(losses[status::overwritten], page.events);
      losses.excess_slots() = saturating_sum(losses.excess_slots(), sizes::page_slots);
      state.events.oldest = following;
    }
    state.events.next = following;
    publish_header();
    state.next.time = time_.whole();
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
    state.checksum = 0;  // in case an NMI froze the trace meanwhile, and returned
    return first;
  }

  tracer_state* state_ = nullptr;
  clock time_;
  uint32_t unattached_ = 0;
};

}  // namespace flatring::detail
