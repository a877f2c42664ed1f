// SPDX-License-Identifier: MIT
//
// Turns a value record into ETDump's tables, and its tensors into the debug buffer.
#pragma once

#include "../snapshot.hpp"
#include "inspector.hpp"
#include "tables.hpp"

namespace flatring::detail {

// A tensor descriptor, and the words after it.
class stored_tensor {
 public:
  explicit stored_tensor(const void* descriptor) noexcept
      : head_(at_offset<tensor_descriptor>(descriptor)) {}

  const tensor_descriptor& head() const noexcept { return *head_; }
  bool has(uint8_t flag) const noexcept { return (head_->flags & flag) != 0; }

  // The descriptors of a record end with it, or at a zero word.
  bool is_before(const slot* end) const noexcept {
    return head_ != static_cast<const void*>(end) && head_->words != 0;
  }
  stored_tensor next() const noexcept {
    return stored_tensor(at_offset<uint8_t>(head_, size_t{4} * head_->words));
  }

  int32_t size(size_t axis) const noexcept { return at_offset<int32_t>(head_ + 1)[axis]; }
  int32_t stride(size_t axis) const noexcept {
    return has(tensor_descriptor::strided) ? size(head_->rank + axis) : row_major_stride(axis);
  }
  int32_t row_major_stride(size_t axis) const noexcept {
    uint32_t step = 1;
    while (++axis != head_->rank) step *= static_cast<uint32_t>(size(axis) > 1 ? size(axis) : 1);
    return static_cast<int32_t>(step);
  }

  bool is_row_major() const noexcept {
    for (size_t axis = 0; axis != head_->rank; ++axis) {
      if (size(axis) > 1 && stride(axis) != row_major_stride(axis)) return head_->bytes == 0;
    }
    return true;
  }

 private:
  const tensor_descriptor* head_;
};

template <class Config>
class value_transcriber {
 public:
  // Puts the bytes of the record's tensors in the debug buffer, and if `identity` is given, the
  // value in the tables. Returns false where the tables hold Null in its place.
  FLATRING_DETAIL_INLINE static bool write(etdump_tables& out, const snapshot_view& view, bool mend,
                                           const slot* record, const slot* end,
                                           const value_identity* identity) noexcept {
    constexpr uint32_t etdump_types = 0x65014321;  // a hexadecimal digit for each value_type
    const uint32_t extra = extra_of(record->words[0]);
    auto type = static_cast<etdump_value>(etdump_types >> (4 * (extra & value_type_mask)) & 15);
    const bool is_scalar = type < etdump_value::tensor;
    const stored_tensor first(is_scalar ? end : record + 1);

    bool opens = !is_scalar || is_finite(type, record + 1);
    size_t tensors = 0;
    for (stored_tensor item = first; item.is_before(end); item = item.next(), ++tensors) {
      opens = opens && can_open(view, item);
    }
    if (mend && !opens) type = etdump_value::null;
    if (identity != nullptr) {
      out.value(*identity, type, (extra & value_is_output) != 0, tensors);
      if (is_scalar) out.scalar(*at_offset<uint64_t>(record + 1));
    }
    for (stored_tensor item = first; item.is_before(end); item = item.next()) {
      const int64_t offset = keep_elements(out, view, item);
      if (identity == nullptr || type == etdump_value::null) continue;
      if (type == etdump_value::tensor_list) out.list_element();
      write_table(out, item, mend ? without_quantization(item.head().type) : item.head().type,
                  offset);
    }
    return type != etdump_value::null;
  }

 private:
  FLATRING_DETAIL_INLINE static bool is_finite(etdump_value type, const slot* bits) noexcept {
    if (type == etdump_value::float64) return (~bits->words[1] & 0x7FF00000) != 0;
    return type != etdump_value::float32 || (~bits->words[0] & 0x7F800000) != 0;
  }

  FLATRING_DETAIL_INLINE static const uint8_t* elements(const snapshot_view& view,
                                                        stored_tensor item) noexcept {
    return Config::tensor_bytes != 0 ? view.elements(item.head()) : nullptr;
  }

  FLATRING_DETAIL_INLINE static bool can_open(const snapshot_view& view,
                                              stored_tensor item) noexcept {
    const bool has_bytes = item.head().bytes == 0 || item.has(tensor_descriptor::external) ||
                           elements(view, item) != nullptr;
    return has_bytes && inspector_opens(without_quantization(item.head().type)) &&
           item.is_row_major();
  }

  // Returns the offset in the debug buffer, or -1.
  FLATRING_DETAIL_INLINE static int64_t keep_elements(etdump_tables& out, const snapshot_view& view,
                                                      stored_tensor item) noexcept {
    const tensor_descriptor& head = item.head();
    if (item.has(tensor_descriptor::external)) return head.position.offset;
    const uint8_t* const data = elements(view, item);
    if (data == nullptr) return -1;
    const auto offset = static_cast<uint32_t>(out.tensor_offset());
    const flatbuffer::table entry = out.claim(section::supplement, 4);
    entry.set(0, supplement_head(supplement_tag::tensor, 3));
    entry.set(1, head.position.offset);
    entry.set(2, head.position.lap);
    entry.set(3, offset);
    out.bytes(section::tensors, data, head.bytes);
    out.pad(section::tensors, 8);
    return offset;
  }

  FLATRING_DETAIL_INLINE static void write_table(etdump_tables& out, stored_tensor item, dtype type,
                                                 int64_t offset) noexcept {
    const size_t rank = item.head().rank;
    out.tensor(type, rank, offset);
    out.begin_extents(rank);
    for (size_t axis = 0; axis != rank; ++axis) out.extent(item.size(axis));
    out.begin_extents(rank);
    for (size_t axis = 0; axis != rank; ++axis) out.extent(item.stride(axis));
  }
};

}  // namespace flatring::detail
