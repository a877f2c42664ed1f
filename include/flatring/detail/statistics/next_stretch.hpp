// SPDX-License-Identifier: MIT
//
// Finds the records that fold() has not seen, and claims them for one caller.
//
// Context: any. It takes the lock twice, so that interrupts are never off for long.
#pragma once

#include "../recording/event_pages.hpp"

namespace flatring::detail {

// The slots of one page that come next.
struct stretch {
  const page_header* page;
  uint32_t from;
  uint32_t to;
  uint32_t first_event;  // these two tell the page from a later one in its place
  uint32_t sequence;
  uint32_t clock_changes;  // of the tracer, by now
  bool is_new_page;
};

// `overtaken`: another caller folded between the two locks.
enum class claim : uint8_t { taken, nothing_new, busy, overtaken };

// What tells one place of the cursor from another.
struct fold_place {
  uint32_t page;
  uint32_t slots;
  uint32_t first_event;
  uint32_t sequence;

  FLATRING_DETAIL_INLINE bool is_at(const fold_cursor& now) const noexcept {
    return page == now.page && slots == now.slots && first_event == now.context.first_event &&
           sequence == now.context.sequence;
  }
};

// The page of that place, or the next if that is done, or the oldest if it is gone.
// False where the ring is empty.
template <class Config>
FLATRING_DETAIL_INLINE bool choose_page(tracer_state& state, const fold_place& place,
                                        stretch& next) noexcept {
  using sizes = layout<Config>;
  const auto pages = event_pages<Config>::ring(state);
  const uint32_t offset = place.page != 0 ? place.page - 1 : 0;
  const uint32_t following = pages.after(offset);
  const bool numbers_repeat = state.events.bytes >= UINT16_MAX * sizes::page_bytes;
  const page_header* page = &pages.template header<page_header>(offset);
  next.from = place.slots;
  next.is_new_page = true;

  const typename sizes::port::scoped_lock lock;
  if (pages.empty()) return false;
  const auto* const oldest = &pages.template header<page_header>(state.events.oldest);
  // The pages from this one to the newest, and from the oldest to the newest.
  const auto behind = static_cast<uint16_t>(state.next.sequence - place.sequence);
  const auto held = static_cast<uint16_t>(state.next.sequence - oldest->sequence);
  if (place.page == 0 || page->first_event != place.first_event ||
      page->sequence != place.sequence || (behind > held && !numbers_repeat)) {
    page = oldest;
  } else if (place.slots == page->slots && page != state.filling &&
             following != state.events.next) {
    page = &pages.template header<page_header>(following);
  } else {
    next.is_new_page = false;
  }
  next.page = page;
  next.first_event = page->first_event;
  next.sequence = page->sequence;
  return true;
}

// After `taken`, the caller must set statistics_state::folding back to 0. It holds `own_pins`
// snapshots.
template <class Config>
FLATRING_DETAIL_INLINE claim claim_stretch(tracer_state& state, bool even_frozen, uint32_t own_pins,
                                           stretch& next) noexcept {
  using region = typename layout<Config>::statistics;
  using scoped_lock = typename layout<Config>::port::scoped_lock;
  const fold_cursor& now = region::cursor(state);
  statistics_state& table = region::table(state);
  const fold_place place = {now.page, now.slots, now.context.first_event, now.context.sequence};
  if (!choose_page<Config>(state, place, next)) return claim::nothing_new;

  const scoped_lock lock;
  if (table.folding != 0 || (state.frozen != 0 && !even_frozen)) return claim::busy;
  if (state.events.pins > own_pins) return claim::busy;  // and nothing is overwritten meanwhile
  if (!place.is_at(now)) return claim::overtaken;
  next.to = next.page->slots;
  if (next.page == state.filling) {
    next.to = event_pages<Config>::slots_filled(state);
    if (next.to != 0 && next.to == state.replaceable) --next.to;  // it may yet change
  }
  if (!next.is_new_page && next.to <= next.from) return claim::nothing_new;
  if constexpr (Config::max_clock_changes != 0) next.clock_changes = state.clock_changes;
  table.folding = 1;
  state.checksum = 0;
  return claim::taken;
}

}  // namespace flatring::detail
