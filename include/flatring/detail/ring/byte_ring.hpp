// SPDX-License-Identifier: MIT
//
// A ring of contiguous blocks of any size, which are filled outside the lock.
//
// The ring keeps no list of its blocks. Whoever holds a block's position asks whether it is still
// there. Context: the caller holds the lock. Cost: every call takes constant time.
#pragma once

#include "../memory.hpp"

namespace flatring::detail {

// An offset into the ring, and how many times the ring had wrapped.
struct ring_position {
  uint32_t offset;
  uint32_t lap;

  constexpr bool is_before(ring_position other) const noexcept {
    return static_cast<int64_t>((uint64_t{lap} << 32 | offset) -
                                (uint64_t{other.lap} << 32 | other.offset)) < 0;
  }
};

// All zero is an empty ring.
struct byte_ring {
  ring_position tail;          // blocks before this are gone
  ring_position head;          // past the newest block
  ring_position filling_from;  // while `filling`: the oldest block that is not finished
  uint32_t filling;            // blocks reserved and not yet finished
  uint32_t lap_end;            // where the lap before the head's stopped

  constexpr bool holds(ring_position block) const noexcept { return !block.is_before(tail); }

  // Every block before this is finished.
  constexpr ring_position finished_until() const noexcept {
    return filling != 0 ? filling_from : head;
  }

  // Finds room for `bytes`, a multiple of four. Never evicts a block that is being filled.
  // On success the caller fills the block, then calls finish().
  FLATRING_DETAIL_INLINE bool reserve(uint32_t capacity, uint32_t bytes, bool may_evict,
                                      ring_position& block) noexcept {
    ring_position start = head;
    const bool wraps = bytes > capacity - start.offset;
    if (wraps) {
      if (bytes > capacity) return false;
      const bool is_empty = !tail.is_before(start);
      start = {0, start.lap + 1};
      if (is_empty) release_until(start);
    }
    // The block takes the place of all that lies before this.
    const ring_position replaced = {start.offset + bytes, start.lap - 1};
    if (tail.is_before(replaced)) {
      if (!may_evict || (filling != 0 && filling_from.is_before(replaced))) return false;
      release_until(replaced);
    }
    if (wraps) lap_end = head.offset;
    head = {replaced.offset, start.lap};
    if (filling++ == 0) filling_from = start;
    block = start;
    return true;
  }

  void finish(uint32_t blocks) noexcept { filling -= blocks; }

  // `position` is not before the tail. The lap goes first: caught between the two stores, the
  // tail is too far ahead, and no overwritten block looks whole.
  void release_until(ring_position position) noexcept {
    tail.lap = position.lap;
    keep_order();
    tail.offset = position.offset;
  }
};

}  // namespace flatring::detail
