// SPDX-License-Identifier: MIT
//
// The bookkeeping of a tracer's pages, which the recorder and the ways out share.
//
// Context: the caller holds the lock, or the trace is frozen. Cost: constant time.
#pragma once

#include "layout.hpp"

namespace flatring::detail {

template <class Config>
struct event_pages {
  using sizes = layout<Config>;
  using port = typename sizes::port;
  using ring_type = page_ring<sizes::page_bytes, sizeof(page_header)>;

  FLATRING_DETAIL_INLINE static ring_type ring(tracer_state& state) noexcept {
    return {state.events, at_offset<slot>(&state, sizes::pages_at)};
  }

  // The slots in the page being filled.
  FLATRING_DETAIL_INLINE static uint32_t slots_filled(const tracer_state& state) noexcept {
    return static_cast<uint32_t>(address_of(state.events.window.cursor) -
                                 address_of(state.filling + 1)) /
           slot_bytes;
  }

  // Does not ask the write window, because a trigger keeps that shut while the page has room.
  FLATRING_DETAIL_INLINE static bool has_room_in_page(const tracer_state& state,
                                                      uint32_t slots) noexcept {
    return state.filling != nullptr && slots_filled(state) + slots <= sizes::page_slots;
  }

  // Notes slots of the page being filled that do not each hold an event.
  FLATRING_DETAIL_INLINE static void add_surplus(tracer_state& state, uint32_t slots) noexcept {
    state.surplus_slots = static_cast<uint8_t>(state.surplus_slots + slots);
  }

  // How many events there have been, dropped ones included.
  FLATRING_DETAIL_INLINE static uint32_t event_count(const tracer_state& state) noexcept {
    return state.next.first_event +
           (state.filling != nullptr ? slots_filled(state) - state.surplus_slots : 0);
  }

  // Counts `clock_taken`, once, if the port says that other code has changed its timer.
  FLATRING_DETAIL_INLINE static void watch_clock([[maybe_unused]] tracer_state& state) noexcept {
    if constexpr (watches_clock<typename Config::port>) {
      uint32_t& count = state.losses[status::clock_taken];
      if (!Config::port::clock_is_taken() || count != 0 || state.frozen != 0) return;
      count = 1;
      port::publish(&count, sizeof count);
      Config::on_refusal(status::clock_taken);
    }
  }

  // Ends the page being filled, if there is one. It then never changes.
  FLATRING_DETAIL_INLINE static void seal(tracer_state& state) noexcept {
    watch_clock(state);
    page_header* const page = state.filling;
    if (page == nullptr) return;
    const uint32_t slots = slots_filled(state);
    const uint32_t events = slots - state.surplus_slots;
    page->slots = static_cast<uint8_t>(slots);
    page->events = static_cast<uint8_t>(events);
    state.next.first_event = page->first_event + events;
    state.events.window.limit = nullptr;
    state.filling = nullptr;
    state.surplus_slots = 0;
    state.replaceable = 0;
    port::publish(page, sizeof *page);
  }

  // True once a trigger's window is recorded, or if `slots` more would evict its beginning.
  static bool trigger_is_complete(tracer_state& state, uint32_t slots) noexcept {
    if (static_cast<int32_t>(event_count(state) - state.stop_at_event) >= 0) return true;
    const ring_type pages = ring(state);
    if (!pages.full() || has_room_in_page(state, slots)) return false;
    const auto& oldest = pages.template header<page_header>(state.events.oldest);
    return static_cast<int32_t>(oldest.first_event + oldest.events - state.keep_from_event) > 0;
  }
};

}  // namespace flatring::detail
