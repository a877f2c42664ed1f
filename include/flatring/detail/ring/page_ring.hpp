// SPDX-License-Identifier: MIT
//
// A ring of equal pages, filled slot by slot and freed page by page.
//
// Two words say what the ring holds: `oldest` and the cursor. Each changes in one store, so memory
// copied at any instant describes a whole ring.
// Context: the caller holds the lock. Cost: every call takes constant time.
#pragma once

#include "../memory.hpp"

namespace flatring::detail {

// The slots that may be written without asking. 16 bytes at any pointer width.
struct alignas(16) write_window {
  slot* cursor;  // past the newest slot; null while the ring is empty
  slot* limit;

  FLATRING_DETAIL_INLINE bool has_room(uint32_t slots) const noexcept {
    return address_of(cursor) + uintptr_t{slots - 1} * slot_bytes < address_of(limit);
  }
};

// All zero, but for `bytes`, is an empty ring.
struct page_ring_state {
  write_window window;
  uint32_t oldest;  // offset of the oldest page; equals `next` while the ring is empty or full
  uint32_t bytes;   // two pages or more
  uint32_t pins;    // readers that need the pages to stay
  uint32_t next;    // offset of the page to open next
};

// Pages are named by their offset. Each begins with HeaderBytes that belong to the caller.
template <uint32_t PageBytes, uint32_t HeaderBytes>
class page_ring {
 public:
  FLATRING_DETAIL_INLINE page_ring(page_ring_state& state, void* pages) noexcept
      : state_(state), pages_(pages) {}

  FLATRING_DETAIL_INLINE bool empty() const noexcept { return state_.window.cursor == nullptr; }

  FLATRING_DETAIL_INLINE uint32_t after(uint32_t page) const noexcept {
    return page + PageBytes == state_.bytes ? 0 : page + PageBytes;
  }

  // These two need a ring that is not empty.
  FLATRING_DETAIL_INLINE uint32_t newest() const noexcept { return last_byte() & ~(PageBytes - 1); }
  FLATRING_DETAIL_INLINE uint32_t slots_in_newest() const noexcept {
    return (last_byte() % PageBytes + 1 - HeaderBytes) / slot_bytes;
  }

  uint32_t pages_held() const noexcept {
    if (empty()) return 0;
    const uint32_t last = newest();
    return (last - state_.oldest + (last < state_.oldest ? state_.bytes : 0)) / PageBytes + 1;
  }

  template <class Header>
  FLATRING_DETAIL_INLINE Header& header(uint32_t page) const noexcept {
    return *at_offset<Header>(pages_, page);
  }

  // True where opening a page needs the oldest one's place.
  FLATRING_DETAIL_INLINE bool full() const noexcept {
    return state_.next == state_.oldest && !empty();
  }

  // Makes a page the newest, once its header is written. `first` is its first slot.
  FLATRING_DETAIL_INLINE void open(slot* first) noexcept {
    state_.window.cursor = first;
    state_.window.limit = first + (PageBytes - HeaderBytes) / slot_bytes;
  }

  // Frees the oldest `count` pages, which the ring holds and nobody writes to.
  void release(uint32_t count) noexcept {
    if (count == pages_held()) {
      state_.window.limit = nullptr;
      state_.window.cursor = nullptr;
      keep_order();
      state_.oldest = state_.next;
    } else {
      const uint32_t page = state_.oldest + count * PageBytes;
      state_.oldest = page < state_.bytes ? page : page - state_.bytes;
    }
  }

 private:
  FLATRING_DETAIL_INLINE uint32_t last_byte() const noexcept {
    return static_cast<uint32_t>(address_of(state_.window.cursor) - address_of(pages_) - 1);
  }

  page_ring_state& state_;
  void* pages_;
};

}  // namespace flatring::detail
