// SPDX-License-Identifier: MIT
//
// A ring of contiguous blocks of any size, which are filled outside the lock.
//
// The ring keeps no list of its blocks. Whoever holds a block's position asks whether it is still
// there. Context: the caller holds the lock. Cost: every call takes constant time.
#pragma once

#include "memory.hpp"

namespace flatring::detail {

// An offset into the ring, and how many times the ring had wrapped.
struct ring_position {
  uint32_t offset;
  uint32_t lap;

  constexpr bool is_before(ring_position other) const noexcept {
    return lap != other.lap ? static_cast<int32_t>(lap - other.lap) < 0 : offset < other.offset;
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
  bool reserve(uint32_t capacity, uint32_t bytes, bool may_evict, ring_position& block) noexcept {
    if (bytes > capacity) return false;
    const bool wraps = bytes > capacity - head.offset;
    block = wraps ? ring_position{0, head.lap + 1} : head;
    const ring_position overlapped{block.offset + bytes, block.lap - 1};
    if (!tail.is_before(head)) {
      release_until(block);
    } else if (tail.is_before(overlapped)) {
      if (!may_evict || (filling != 0 && filling_from.is_before(overlapped))) return false;
      release_until(overlapped);
    }
    if (wraps) lap_end = head.offset;
    head = {overlapped.offset, block.lap};
    if (filling++ == 0) filling_from = block;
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
