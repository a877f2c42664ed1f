// SPDX-License-Identifier: MIT
//
// Records what tensor() returns, unless it has strides. The record is the one that write_tensor()
// makes, but it is put together at the call, where the compiler folds a constant shape.
#pragma once

#include "value_writer.hpp"

namespace flatring::detail {

// Copies the sizes from `Axis` on, and multiplies `count` by them. False for a shape that is not
// valid. This is recursive because -Os would not unroll a loop, and then not fold it.
template <size_t Rank, size_t Axis = 0>
FLATRING_DETAIL_INLINE bool put_sizes(uint32_t* to, const int32_t* sizes,
                                      uint32_t& count) noexcept {
  if constexpr (Axis == Rank) {
    return true;
  } else {
    to[Axis] = static_cast<uint32_t>(sizes[Axis]);
    return sizes[Axis] >= 0 && multiply(count, to[Axis]) &&
           put_sizes<Rank, Axis + 1>(to, sizes, count);
  }
}

// `record` is whole but for where the elements are. With digests, it has room for one more.
template <class Recorder>
FLATRING_DETAIL_OUTLINE status write_described_tensor(Recorder& recorder, value_record& record,
                                                      const void* data) noexcept {
  auto& descriptor = *at_offset<tensor_descriptor>(&record, sizeof record);
  ring_store<Recorder> store(recorder);
  status kept = status::ok;
  if (descriptor.bytes != 0) {
    if (data == nullptr) return recorder.refuse(status::invalid_argument);
    kept = store.store(descriptor,
                       [&](uint8_t* block) { copy_elements(block, data, descriptor.bytes); });
  }
  if (__builtin_expect(kept != status::ok, 0)) {
    kept = recorder.refuse(kept);
    if constexpr (Recorder::config::tensor_digests) {
      // An element has 1, 2, 4 or 8 bytes, and small cores cannot divide.
      uint32_t count = descriptor.bytes;
      for (uint32_t size = element_bytes(descriptor.type); size != 1; size /= 2) count /= 2;
      auto* const start = static_cast<uint32_t*>(static_cast<void*>(&descriptor));
      uint32_t* const end = put_digest(descriptor, start + descriptor.words, data, count);
      descriptor.words = static_cast<uint8_t>(end - start);
      pad_slot(end);
      record.head = value_head(extra_of(record.head), sizeof record + size_t{4} * descriptor.words);
    }
  }
  const bool named = (extra_of(record.head) & value_named_delegate) != 0;
  const status stored = with_name(recorder.append(&record), named ? record.delegate : no_name);
  store.finish();
  return stored != status::ok ? stored : kept;
}

template <class Recorder, size_t Rank>
FLATRING_DETAIL_INLINE status record_shaped_tensor(Recorder& recorder, value_source source,
                                                   const shaped_tensor<Rank>& shaped) noexcept {
  if constexpr (!enabled) return status::ok;
  const tensor_view& view = shaped.elements();
  if (element_bytes(view.type) == 0) {
    const shaped_tensor<Rank> copy = shaped;  // so that `shaped` needs no address
    return record_tensor(recorder, source, copy.view(), ring_store<Recorder>(recorder));
  }
  if (source.problem != status::ok) return recorder.refuse(source.problem);

  constexpr uint32_t extras = tensor_descriptor::quantized |
                              (Recorder::config::tensor_digests ? tensor_descriptor::digested : 0);
  tensor_record<descriptor_bytes(Rank, extras)> record;
  uint32_t* const sizes = record.descriptors + sizeof(tensor_descriptor) / 4;
  uint32_t bytes = 1;
  if (!put_sizes<Rank>(sizes, shaped.sizes(), bytes) ||
      !multiply(bytes, element_bytes(view.type))) {
    return recorder.refuse(status::invalid_argument);
  }
  uint32_t* end = sizes + Rank;
  if (view.quantized) {
    *end++ = load_word(&view.scale);
    *end++ = static_cast<uint32_t>(view.zero_point);
  }
  const auto words = static_cast<uint32_t>(end - record.descriptors);
  if (words % 4 != 0) pad_slot(end);
  const uint32_t flags = view.quantized ? tensor_descriptor::quantized : 0;
  // A tensor_descriptor, by words: compilers would store its first four members one by one.
  record.descriptors[0] = words | uint32_t{static_cast<uint8_t>(view.type)} << 8 |
                          static_cast<uint32_t>(Rank) << 16 | flags << 24;
  record.descriptors[1] = bytes;
  record.descriptors[2] = record.descriptors[3] = 0;
  record.value.head = value_head(source.record.head, sizeof(value_record) + size_t{4} * words);
  record.value.instruction = source.record.instruction;
  record.value.delegate = source.record.delegate;
  return write_described_tensor(recorder, record.value, view.data);
}

}  // namespace flatring::detail
