// SPDX-License-Identifier: MIT
//
// Records scalars and tensors. A tensor's shape goes in the event ring and its elements in the
// tensor ring, where they are copied with interrupts on.
#pragma once

#include "span_writer.hpp"
#include "tensor_shape.hpp"

namespace flatring::detail {

// A value record's first slot. The head holds only the extra so far, or the reason for refusing.
struct value_source {
  value_record record;
  status problem;
};

template <class Recorder>
FLATRING_DETAIL_INLINE value_source source_of(Recorder& recorder, const origin& from,
                                              value_type type) noexcept {
  status problem = status::ok;
  if (from.has_delegate && !from.delegate.is_valid()) problem = status::bad_delegate_id;
  if (from.index < -1 || from.index > max_output_index) problem = status::invalid_argument;
  const uint32_t extra = static_cast<uint32_t>(type) | (from.is_output ? value_is_output : 0) |
                         (from.delegate.name.is_set() ? value_named_delegate : 0) |
                         (static_cast<uint32_t>(from.index) + 1) << value_index_shift;
  return {{extra, from.instruction, identity_of(recorder, from.delegate), 0}, problem};
}

// `record` begins with a value_source's record and holds `bytes`, padded to a slot.
template <class Recorder>
FLATRING_DETAIL_INLINE status append_value(Recorder& recorder, value_record& record,
                                           size_t bytes) noexcept {
  const bool named = (record.head & value_named_delegate) != 0;
  record.head = make_head(record_kind::value, head_event | head_stamped, bytes, record.head);
  return with_name(recorder.append(&record), named ? record.delegate : no_name);
}

template <class Recorder>
FLATRING_DETAIL_OUTLINE status record_scalar(Recorder& recorder, const value_source& source,
                                             uint64_t bits) noexcept {
  if (source.problem != status::ok) return recorder.refuse(source.problem);
  struct {
    value_record value;
    uint64_t bits;
    uint64_t reserved;
  } record = {source.record, bits, 0};
  return append_value(recorder, record.value, sizeof record);
}

// Puts elements in the tensor ring. A store has these members; the ExecuTorch adapter has its own.
template <class Recorder>
class ring_store {
 public:
  explicit ring_store(Recorder& recorder) noexcept : recorder_(recorder) {}

  // Sets the descriptor's position and its flag, or says why not. `bytes` is not 0.
  FLATRING_DETAIL_INLINE status store(const tensor_view& view, uint32_t element_size, bool dense,
                                      tensor_descriptor& descriptor) noexcept {
    using sizes = typename Recorder::sizes;
    if constexpr (sizes::tensor_bytes == 0) {
      return status::no_tensor_memory;
    } else {
      tracer_state* const state = recorder_.state();
      {
        const typename Recorder::scoped_lock lock;
        if (!recorder_.recording()) return status::ok;  // the record is refused and counted
        const bool may_evict = sizes::overwrites && state->events.pins == 0 && !state->triggered;
        if (!state->tensors.reserve(sizes::tensor_bytes, round_up(descriptor.bytes, 4), may_evict,
                                    descriptor.position)) {
          return status::tensor_ring_full;
        }
        recorder_.publish_header();
      }
      ++reserved_;
      descriptor.flags |= tensor_descriptor::stored;
      auto* const block = at_offset<uint8_t>(state, sizes::tensors_at + descriptor.position.offset);
      if (dense) {
        copy_bytes(block, view.data, descriptor.bytes);
      } else {
        gather<Recorder::config::max_tensor_rank>(block, view, element_size);
      }
      Recorder::port::publish(block, descriptor.bytes);
      return status::ok;
    }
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

// Builds a value record out of tensors, and appends it.
template <class Recorder>
class tensor_record {
 public:
  FLATRING_DETAIL_INLINE tensor_record(Recorder& recorder, const value_record& head) noexcept
      : recorder_(recorder) {
    copy_slots(slots_, &head, 1);
  }

  // True if the record is sure to have room for this tensor, whose rank is within the limit.
  bool has_room(const tensor_view& view) const noexcept {
    const uint32_t flags = (view.strides != nullptr ? tensor_descriptor::strided : 0U) |
                           (view.quantized ? tensor_descriptor::quantized : 0U) |
                           (config::tensor_digests ? tensor_descriptor::digested : 0U);
    return used_ + descriptor_bytes(static_cast<uint32_t>(view.rank), flags) <=
           Recorder::sizes::record_bytes;
  }

  // Returns the number of bytes, or -1 for a tensor that cannot be described.
  FLATRING_DETAIL_INLINE static int32_t measure(const tensor_view& view, uint32_t& count) noexcept {
    if (view.rank > config::max_tensor_rank || (view.rank != 0 && view.sizes == nullptr)) return -1;
    count = 1;
    for (size_t axis = 0; axis != view.rank; ++axis) {
      if (view.sizes[axis] < 0 || !multiply(count, static_cast<uint32_t>(view.sizes[axis])))
        return -1;
    }
    uint32_t bytes = count;
    if (!multiply(bytes, element_size(view)) || (count != 0 && view.data == nullptr)) return -1;
    return static_cast<int32_t>(bytes);
  }

  // `count` and `bytes` are from measure().
  template <class Store>
  FLATRING_DETAIL_INLINE void add(const tensor_view& view, uint32_t count, int32_t bytes,
                                  Store& store) noexcept {
    auto& descriptor = *at_offset<tensor_descriptor>(slots_, used_);
    descriptor.type = view.type;
    descriptor.rank = static_cast<uint8_t>(view.rank);
    descriptor.flags = 0;
    descriptor.bytes = static_cast<uint32_t>(bytes);
    descriptor.position = {0, 0};
    next_ = at_offset<any_word>(&descriptor + 1);
    const bool dense = view.strides == nullptr || is_dense(view, count);
    put_each(view.sizes, view.rank);
    if (view.strides != nullptr && dense) {
      descriptor.flags |= tensor_descriptor::strided;
      put_each(view.strides, view.rank);
    }
    if (view.quantized) {
      descriptor.flags |= tensor_descriptor::quantized;
      put_each(&view.scale, 1);
      put_each(&view.zero_point, 1);
    }
    status kept = element_size(view) == 0 ? status::unknown_dtype : status::ok;
    if (bytes != 0) kept = store.store(view, element_size(view), dense, descriptor);
    if constexpr (config::tensor_digests) {
      if (kept != status::ok && dense && element_bytes(view.type) != 0) {
        descriptor.flags |= tensor_descriptor::digested;
        const tensor_digest digest = digest_of(view.type, view.data, count);
        put_each(&digest, sizeof digest / 4);
      }
    }
    if (kept != status::ok) kept_ = recorder_.refuse(kept);
    descriptor.words = static_cast<uint8_t>(next_ - at_offset<any_word>(&descriptor));
    used_ += 4U * descriptor.words;
  }

  template <class Store>
  FLATRING_DETAIL_INLINE status append(Store& store) noexcept {
    zero_words(at_offset<any_word>(slots_, used_), round_up(used_, slot_bytes) - used_);
    const status stored = append_value(recorder_, *at_offset<value_record>(slots_), used_);
    store.finish();
    return stored != status::ok ? stored : kept_;
  }

 private:
  using config = typename Recorder::config;

  FLATRING_DETAIL_INLINE static uint32_t element_size(const tensor_view& view) noexcept {
    const uint32_t known = element_bytes(view.type);
    return known != 0 ? known : view.element_bytes;
  }

  FLATRING_DETAIL_INLINE void put_each(const void* words, size_t count) noexcept {
    for (size_t index = 0; index != count; ++index)
      *next_++ = static_cast<const any_word*>(words)[index];
  }

  Recorder& recorder_;
  alignas(8) slot slots_[Recorder::sizes::record_slots];
  volatile any_word* next_ = nullptr;
  uint32_t used_ = sizeof(value_record);
  status kept_ = status::ok;
};

template <class Recorder, class Store>
FLATRING_DETAIL_OUTLINE status record_tensor(Recorder& recorder, const value_source& source,
                                             const tensor_view& view, Store store) noexcept {
  if constexpr (!enabled) return status::ok;
  if (source.problem != status::ok) return recorder.refuse(source.problem);
  uint32_t count = 0;
  const int32_t bytes = tensor_record<Recorder>::measure(view, count);
  if (bytes < 0) return recorder.refuse(status::invalid_argument);
  tensor_record<Recorder> record(recorder, source.record);
  record.add(view, count, bytes, store);
  return record.append(store);
}

// list[index] converts to a tensor_view. A list that one record cannot hold becomes several lists,
// each with the output index of its first tensor.
template <class Recorder, class List, class Store>
FLATRING_DETAIL_OUTLINE status record_tensor_list(Recorder& recorder, value_source source,
                                                  const List& list, size_t length,
                                                  Store store) noexcept {
  if constexpr (!enabled) return status::ok;
  if (source.problem != status::ok) return recorder.refuse(source.problem);
  uint32_t count = 0;
  for (size_t index = 0; index != length; ++index) {
    if (tensor_record<Recorder>::measure(list[index], count) < 0)
      return recorder.refuse(status::invalid_argument);
  }
  const uint32_t extra = source.record.head & ((1U << value_index_shift) - 1);
  const uint32_t stated = source.record.head >> value_index_shift;
  status result = status::ok;
  size_t next = 0;
  do {
    tensor_record<Recorder> record(recorder, source.record);
    for (; next != length && record.has_room(list[next]); ++next) {
      const int32_t bytes = tensor_record<Recorder>::measure(list[next], count);
      record.add(list[next], count, bytes, store);
    }
    const status stored = record.append(store);
    if (result == status::ok) result = stored;
    const size_t following = (stated != 0 ? stated : 1) + next;
    source.record.head = extra | (following <= max_output_index + 1
                                      ? static_cast<uint32_t>(following) << value_index_shift
                                      : 0);
  } while (next != length);
  return result;
}

}  // namespace flatring::detail
