// SPDX-License-Identifier: MIT
//
// A tensor arena that knows how small it could be.
//
// The runtime's arena_used_bytes() is what a model holds once it is loaded. Loading needs other
// memory for a moment, and for a model with small tensors that is more. So this watches each
// request. It lays the arena out exactly as the runtime does, and its sizes hold without tracing.
#pragma once

#include "runtime.hpp"

namespace flatring::detail::tflm {

// In bytes, for an arena that starts and ends at a multiple of 16.
struct arena_use {
  size_t capacity;
  size_t planned;     // activations and scratch buffers, which operators share
  size_t persistent;  // the runtime's records, the kernels' data and variables
  size_t needed;      // the least multiple of 16 in which all that has happened so far would fit
};

class watched_arena final : private SingleArenaBufferAllocator {
  using base = SingleArenaBufferAllocator;

 public:
  watched_arena(uint8_t* room, size_t size) noexcept
      : base(room + smaller<size_t>((0 - address_of(room)) % step, size), room + size),
        use_{size, 0, 0, 0} {}
  watched_arena(const watched_arena&) = delete;
  watched_arena& operator=(const watched_arena&) = delete;

  // The same allocator at each call.
  MicroAllocator* allocator() noexcept {
    if (allocator_ == nullptr) {
      // The runtime would keep these two objects in the arena.
      AllocatePersistentBuffer(sizeof(base), alignof(base));
      AllocatePersistentBuffer(sizeof planner_, alignof(GreedyMemoryPlanner));
      allocator_ = MicroAllocator::Create(this, &planner_);
    }
    return allocator_;
  }

  const arena_use& use() const noexcept { return use_; }

 private:
  static constexpr uint32_t step = 16;

  uint8_t* AllocatePersistentBuffer(size_t size, size_t alignment) override {
    use_.persistent = round_up(use_.persistent + size, static_cast<uint32_t>(alignment));
    note_use();
    return base::AllocatePersistentBuffer(size, alignment);
  }

  TfLiteStatus ResizeBuffer(uint8_t* buffer, size_t size, size_t alignment) override {
    const TfLiteStatus result = base::ResizeBuffer(buffer, size, alignment);
    note_use();
    return result;
  }

  uint8_t* AllocateTemp(size_t size, size_t alignment) override {
    uint8_t* const buffer = base::AllocateTemp(size, alignment);
    if (before_planning_ == 0) note_use();
    return buffer;
  }

  // Only the planner asks this. It then takes all that is left, and uses a fixed amount a buffer.
  size_t GetAvailableMemory(size_t alignment) const override {
    before_planning_ =
        round_up(base::GetNonPersistentUsedBytes(), step) + round_up(use_.persistent, step);
    return base::GetAvailableMemory(alignment);
  }

  // The plan is made.
  TfLiteStatus ReserveNonPersistentOverlayMemory(size_t size, size_t alignment) override {
    const auto buffers = static_cast<size_t>(planner_.GetBufferCount());
    need(before_planning_ + buffers * GreedyMemoryPlanner::per_buffer_size());
    before_planning_ = 0;
    use_.planned = size;
    return base::ReserveNonPersistentOverlayMemory(size, alignment);
  }

  void note_use() noexcept { need(base::GetNonPersistentUsedBytes() + use_.persistent); }
  void need(size_t bytes) noexcept {
    if (bytes > use_.needed) use_.needed = round_up(bytes, step);
  }

  GreedyMemoryPlanner planner_;
  MicroAllocator* allocator_ = nullptr;
  arena_use use_;
  mutable size_t before_planning_ = 0;  // while the planner has the arena: what else is in use
};

}  // namespace flatring::detail::tflm
