// SPDX-License-Identifier: MIT
//
// Records scalars and tensors. A tensor's shape goes in the event ring and its elements in the
// tensor ring, where they are copied with interrupts on.
#pragma once

#include "digest.hpp"
#include "span_writer.hpp"
#include "tensor_store.hpp"

namespace flatring::detail {

// A value record's first slot, whose head holds only the extra so far. If `problem` is not ok, the
// value is refused for that reason.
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

FLATRING_DETAIL_INLINE constexpr uint32_t value_head(uint32_t extra, size_t bytes) noexcept {
  return make_head(record_kind::value, head_event | head_stamped, bytes, extra);
}

// `record` begins with a value_source's record and holds `bytes`, padded to a slot.
template <class Recorder>
FLATRING_DETAIL_INLINE status append_value(Recorder& recorder, value_record& record,
                                           size_t bytes) noexcept {
  const bool named = (record.head & value_named_delegate) != 0;
  record.head = value_head(record.head, bytes);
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

// A tensor's size, worked out before anything is recorded.
struct tensor_size {
  uint32_t element;
  uint32_t count;
  uint32_t bytes;

  // False for a tensor that cannot be described.
  FLATRING_DETAIL_INLINE bool measure(const tensor_view& view, size_t max_rank) noexcept {
    if (view.rank > max_rank || (view.sizes == nullptr && view.rank != 0)) return false;
    count = 1;
    for (size_t axis = 0; axis != view.rank; ++axis) {
      const int32_t size = size_at(view, axis);
      if (size < 0 || !multiply(count, static_cast<uint32_t>(size))) return false;
    }
    element = element_bytes(view.type);
    if (element == 0) element = view.element_bytes;
    bytes = count;
    return multiply(bytes, element) && (view.data != nullptr || count == 0);
  }
};

// Copies `count` words of any type to `next`. Returns the end of the copy.
FLATRING_DETAIL_INLINE uint32_t* put_words(uint32_t* next, const void* words,
                                           size_t count) noexcept {
  for (const auto* from = at_offset<raw_word>(words); count != 0; --count) {
    store_word_once(next++, 0, load_word(from++));
  }
  return next;
}

// Writes the digest of `count` elements at `next`, and returns its end.
__attribute__((noinline)) inline uint32_t* put_digest(tensor_descriptor& descriptor, uint32_t* next,
                                                      const void* data, uint32_t count) noexcept {
  descriptor.flags |= tensor_descriptor::digested;
  const tensor_digest digest = tuned_digest_of(descriptor.type, data, count);
  return put_words(next, &digest, sizeof digest / 4);
}

// Zeroes the three words from `end`, which covers the rest of its slot.
FLATRING_DETAIL_INLINE void pad_slot(uint32_t* end) noexcept {
  store_word(end, 0, 0);
  store_word(end, 4, 0);
  store_word(end, 8, 0);
}

// Writes a descriptor at `start`, and stores the elements. Returns the descriptor's end.
// `kept` changes only where a part of the tensor is lost.
template <class Recorder, class Store>
FLATRING_DETAIL_INLINE uint32_t* add_tensor(Recorder& recorder, uint32_t* start,
                                            const tensor_view& view, tensor_size size, Store& store,
                                            status& kept) noexcept {
  auto& descriptor = *at_offset<tensor_descriptor>(start);
  descriptor = {0, view.type, static_cast<uint8_t>(view.rank), 0, size.bytes, {0, 0}};
  uint32_t* next = put_words(start + sizeof descriptor / 4, view.sizes, view.rank);
  const bool dense = view.strides == nullptr || is_dense(view, size.count);
  if (view.strides != nullptr && dense) {
    descriptor.flags = tensor_descriptor::strided;
    next = put_words(next, view.strides, view.rank);
  }
  if (view.quantized) {
    descriptor.flags |= tensor_descriptor::quantized;
    next = put_words(put_words(next, &view.scale, 1), &view.zero_point, 1);
  }
  status stored = size.element == 0 ? status::unknown_dtype : status::ok;
  if (size.bytes != 0) stored = store.store(view, size.element, dense, descriptor);
  if (stored != status::ok) {
    kept = recorder.refuse(stored);
    if constexpr (Recorder::config::tensor_digests) {
      if (dense && element_bytes(view.type) != 0) {
        next = put_digest(descriptor, next, view.data, size.count);
      }
    }
  }
  descriptor.words = static_cast<uint8_t>(next - start);
  return next;
}

// A value record on the stack, with room for descriptors.
template <size_t Bytes>
struct tensor_record {
  value_record value;
  uint32_t descriptors[round_up(Bytes, slot_bytes) / 4 + 3];

  template <class Recorder, class Store>
  FLATRING_DETAIL_INLINE status append(Recorder& recorder, uint32_t* end, Store& store,
                                       status kept) noexcept {
    pad_slot(end);
    const status stored =
        append_value(recorder, value, sizeof value + 4 * static_cast<size_t>(end - descriptors));
    store.finish();
    return stored != status::ok ? stored : kept;
  }
};

template <class Recorder, class Store>
FLATRING_DETAIL_OUTLINE status write_tensor(Recorder& recorder, const value_record& head,
                                            const tensor_view& view,
                                            const Store& destination) noexcept {
  tensor_size size;
  if (!size.measure(view, Recorder::config::max_tensor_rank))
    return recorder.refuse(status::invalid_argument);
  tensor_record<Recorder::sizes::largest_descriptor> record;
  copy_slots(&record.value, &head, 1);
  Store store = destination;
  status kept = status::ok;
  uint32_t* const end = add_tensor(recorder, record.descriptors, view, size, store, kept);
  return record.append(recorder, end, store, kept);
}

template <class Recorder, class Store>
FLATRING_DETAIL_INLINE status record_tensor(Recorder& recorder, value_source source,
                                            const tensor_view& view, Store store) noexcept {
  if constexpr (!enabled) return status::ok;
  if (source.problem != status::ok) return recorder.refuse(source.problem);
  const value_record head = source.record;
  return write_tensor(recorder, head, view, store);
}

// The most that a tensor's descriptor can take.
template <class Config>
constexpr size_t descriptor_room(const tensor_view& view) noexcept {
  return descriptor_bytes(static_cast<uint32_t>(view.rank),
                          (view.strides != nullptr ? tensor_descriptor::strided : 0U) |
                              (view.quantized ? tensor_descriptor::quantized : 0U) |
                              (Config::tensor_digests ? tensor_descriptor::digested : 0U));
}

// list[index] converts to a tensor_view. A list that one record cannot hold becomes several lists,
// each with the output index of its first tensor.
template <class Recorder, class List, class Store>
FLATRING_DETAIL_OUTLINE status record_tensor_list(Recorder& recorder, value_source source,
                                                  const List& list, size_t length,
                                                  Store store) noexcept {
  using config = typename Recorder::config;
  if constexpr (!enabled) return status::ok;
  if (source.problem != status::ok) return recorder.refuse(source.problem);
  tensor_size size = {0, 0, 0};
  for (size_t index = 0; index != length; ++index) {
    if (!size.measure(list[index], config::max_tensor_rank))
      return recorder.refuse(status::invalid_argument);
  }
  constexpr size_t room = Recorder::sizes::record_bytes - sizeof(value_record);
  const uint32_t extra = source.record.head & ((1U << value_index_shift) - 1);
  const uint32_t stated = source.record.head >> value_index_shift;
  status result = status::ok;
  size_t next = 0;
  do {
    tensor_record<room> record;
    copy_slots(&record.value, &source.record, 1);
    uint32_t* end = record.descriptors;
    for (; next != length && 4 * static_cast<size_t>(end - record.descriptors) +
                                     descriptor_room<config>(list[next]) <=
                                 room;
         ++next) {
      size.measure(list[next], config::max_tensor_rank);
      end = add_tensor(recorder, end, list[next], size, store, result);
    }
    result = record.append(recorder, end, store, result);
    const size_t following = (stated != 0 ? stated : 1) + next;
    source.record.head = extra | (following <= max_output_index + 1
                                      ? static_cast<uint32_t>(following) << value_index_shift
                                      : 0);
  } while (next != length);
  return result;
}

}  // namespace flatring::detail
