// SPDX-License-Identifier: MIT
//
// Sizes and strides: how many bytes a tensor has, and whether they lie together.
#pragma once

#include "../../values.hpp"

namespace flatring::detail {

// A view's numbers may be ints where int32_t is long, so they are read as raw words.
FLATRING_DETAIL_INLINE int32_t size_at(const tensor_view& view, size_t axis) noexcept {
  return static_cast<int32_t>(load_word(view.sizes, 4 * axis));
}
FLATRING_DETAIL_INLINE int32_t stride_at(const tensor_view& view, size_t axis) noexcept {
  return static_cast<int32_t>(load_word(view.strides, 4 * axis));
}

// False where the product exceeds 31 bits. Uses no division and no 64-bit product, for which
// small cores call helpers.
FLATRING_DETAIL_INLINE bool multiply(uint32_t& product, uint32_t factor) noexcept {
#if defined(__ARM_ARCH_ISA_THUMB) && __ARM_ARCH_ISA_THUMB == 1
  const uint32_t large = product > factor ? product : factor;
  const uint32_t small = product > factor ? factor : product;
  if (small >> 16 != 0 || (large >> 16) * small >> 15 != 0) return false;
  product = large * small;
#else
  if (__builtin_mul_overflow(product, factor, &product)) return false;
#endif
  return product >> 31 == 0;
}

// True where the strides put the elements in some order, with no hole and no overlap.
inline bool is_dense(const tensor_view& view, uint32_t count) noexcept {
  for (uint32_t step = 1; step < count;) {
    size_t axis = 0;
    while (size_at(view, axis) == 1 || static_cast<uint32_t>(stride_at(view, axis)) != step) {
      if (++axis == view.rank) return false;
    }
    step *= static_cast<uint32_t>(size_at(view, axis));
  }
  return true;
}

// Copies the elements of a tensor that is not dense, in row-major order.
template <size_t MaxRank>
FLATRING_DETAIL_OUTLINE void gather(uint8_t* to, const tensor_view& view,
                                    uint32_t element_size) noexcept {
  int32_t index[MaxRank + 1];
  zero_words(index, sizeof index);
  for (ptrdiff_t element = 0;; to += element_size) {
    copy_bytes(
        to, static_cast<const uint8_t*>(view.data) + element * static_cast<ptrdiff_t>(element_size),
        element_size);
    for (size_t axis = view.rank;; index[axis] = 0) {
      if (axis-- == 0) return;
      if (++index[axis] != size_at(view, axis)) {
        element += stride_at(view, axis);
        break;
      }
      element -= static_cast<ptrdiff_t>(stride_at(view, axis)) * (size_at(view, axis) - 1);
    }
  }
}

}  // namespace flatring::detail
