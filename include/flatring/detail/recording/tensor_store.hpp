// SPDX-License-Identifier: MIT
//
// Puts a tensor's elements in the tensor ring. They are copied with interrupts on.
#pragma once

#include "element_copy.hpp"
#include "layout.hpp"
#include "tensor_shape.hpp"

namespace flatring::detail {

// Sets the descriptor's position and its flag, and returns the block. Null where there is no room,
// or nothing is recorded. The caller fills the block, and finishes it after storing the record.
template <class Recorder>
FLATRING_DETAIL_HOT uint8_t* reserve_block(Recorder& recorder,
                                           tensor_descriptor& descriptor) noexcept {
  using sizes = typename Recorder::sizes;
  const typename Recorder::scoped_lock lock;
  if (!recorder.recording()) return nullptr;
  tracer_state& state = *recorder.state();
  const bool may_evict = sizes::overwrites && state.events.pins == 0 &&
                         !(Recorder::config::triggers && state.triggered);
  ring_position block = {0, 0};
  if (!state.tensors.reserve(sizes::tensor_bytes, round_up(descriptor.bytes, 4), may_evict,
                             block)) {
    return nullptr;
  }
  recorder.publish_header();
  descriptor.position = block;
  descriptor.flags |= tensor_descriptor::stored;
  return at_offset<uint8_t>(&state, sizes::tensors_at + block.offset);
}

// The ExecuTorch adapter has another store, with the same store() and finish().
template <class Recorder>
class ring_store {
 public:
  explicit ring_store(Recorder& recorder) noexcept : recorder_(recorder) {}

  // Stores descriptor.bytes, which is not 0, or says why not. fill(block) copies them.
  template <class Fill>
  FLATRING_DETAIL_INLINE status store(tensor_descriptor& descriptor, Fill fill) noexcept {
    if constexpr (Recorder::sizes::tensor_bytes == 0) {
      return status::no_tensor_memory;
    } else {
      uint8_t* const block = reserve_block(recorder_, descriptor);
      if (__builtin_expect(block == nullptr, 0)) {
        // While nothing is recorded, the whole record is refused and counted.
        return recorder_.recording() ? status::tensor_ring_full : status::ok;
      }
      ++reserved_;
      fill(block);
      Recorder::port::publish(block, descriptor.bytes);
      return status::ok;
    }
  }

  FLATRING_DETAIL_INLINE status store(const tensor_view& view, uint32_t element_size, bool dense,
                                      tensor_descriptor& descriptor) noexcept {
    return store(descriptor, [&](uint8_t* block) {
      if (dense) {
        copy_elements(block, view.data, descriptor.bytes);
      } else {
        gather<Recorder::config::max_tensor_rank>(block, view, element_size);
      }
    });
  }

  // Called once the record that points to the stored elements is in the ring, or was refused.
  FLATRING_DETAIL_INLINE void finish() noexcept {
    if (reserved_ == 0) return;
    const typename Recorder::scoped_lock lock;
    recorder_.state()->tensors.finish(reserved_);
    reserved_ = 0;
  }

 private:
  Recorder& recorder_;
  uint32_t reserved_ = 0;
};

}  // namespace flatring::detail
