// SPDX-License-Identifier: MIT
//
// Reads the tensor descriptors of a value record.
#pragma once

#include "../../format/records.hpp"

namespace flatring::detail::etdump {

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

  int32_t size(size_t axis) const noexcept { return word_after_head(axis); }

  // The stored stride, or else that of a row-major tensor.
  FLATRING_DETAIL_INLINE int32_t stride(size_t axis) const noexcept {
    if (has(tensor_descriptor::strided)) return word_after_head(head_->rank + axis);
    uint32_t step = 1;
    while (++axis != head_->rank) step *= static_cast<uint32_t>(size(axis) > 1 ? size(axis) : 1);
    return static_cast<int32_t>(step);
  }

  // The tensor must not be empty.
  FLATRING_DETAIL_INLINE bool is_row_major() const noexcept {
    if (!has(tensor_descriptor::strided)) return true;
    int32_t step = 1;
    for (size_t axis = head_->rank; axis-- != 0; step *= size(axis)) {
      if (size(axis) != 1 && word_after_head(head_->rank + axis) != step) return false;
    }
    return true;
  }

 private:
  // The sizes come first, and then the strides if the tensor has them.
  int32_t word_after_head(size_t index) const noexcept {
    return static_cast<int32_t>(load_word(head_ + 1, 4 * index));
  }

  const tensor_descriptor* head_;
};

}  // namespace flatring::detail::etdump
