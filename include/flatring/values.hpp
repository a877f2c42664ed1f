// SPDX-License-Identifier: MIT
//
// What can be logged as a value: numbers and tensors, and where they came from.
#pragma once

#include "format/records.hpp"
#include "names.hpp"

namespace flatring {

namespace detail {
struct scalar_access;

// Whichever of int and long is not int32_t. Toolchains for Arm and RISC-V make that a long.
using other_int32 = choose<is_same<int32_t, int>, long, int>::type;
}  // namespace detail

// Bytes that are copied during the call.
struct bytes_view {
  const void* data = nullptr;
  size_t size = 0;
};

// Any integer, bool, float or double. Stored as its bits: no floating-point arithmetic is done.
class scalar {
 public:
  constexpr scalar(bool value) noexcept : bits_(value ? 1 : 0), type_(type::boolean) {}
  constexpr scalar(int value) noexcept : scalar(static_cast<long long>(value)) {}
  constexpr scalar(long value) noexcept : scalar(static_cast<long long>(value)) {}
  constexpr scalar(long long value) noexcept
      : bits_(static_cast<uint64_t>(value)), type_(type::integer) {}
  constexpr scalar(unsigned value) noexcept : scalar(static_cast<long long>(value)) {}
  constexpr scalar(unsigned long value) noexcept : scalar(static_cast<unsigned long long>(value)) {}
  constexpr scalar(unsigned long long value) noexcept
      : bits_(value), type_(value >> 63 != 0 ? type::unsigned_integer : type::integer) {}
  scalar(float value) noexcept : type_(type::float32) { __builtin_memcpy(&bits_, &value, 4); }
  scalar(double value) noexcept : type_(sizeof value == 8 ? type::float64 : type::float32) {
    __builtin_memcpy(&bits_, &value, sizeof value);
  }
  scalar(const void*) = delete;  // a pointer would be logged as a bool

 private:
  using type = detail::value_type;
  friend struct detail::scalar_access;

  uint64_t bits_ = 0;
  type type_;
};

// Who produced a value. The number of a model's instruction converts to it.
struct origin {
  constexpr origin(int32_t instruction_id = -1) noexcept : instruction(instruction_id) {}

  // From inside a delegate.
  constexpr origin in(delegate_id id) const noexcept {
    origin result = *this;
    result.delegate = id;
    result.has_delegate = true;
    return result;
  }
  // Which of several results this is, from 0 to 2046. It lets `compare` pair them.
  constexpr origin result(int32_t position) const noexcept {
    origin result = *this;
    result.index = position;
    return result;
  }
  // An output of the whole program.
  constexpr origin program_output() const noexcept {
    origin result = *this;
    result.is_output = true;
    return result;
  }

  int32_t instruction;
  int32_t index = -1;
  delegate_id delegate = -1;
  bool has_delegate = false;
  bool is_output = false;
};

// A tensor whose rank is known only at run time. What it points to is copied during the call.
struct tensor_view {
  constexpr tensor_view(const void* elements, dtype element_type, size_t dimensions,
                        const int32_t* size_of_each,
                        const int32_t* stride_of_each = nullptr) noexcept
      : data(elements),
        sizes(size_of_each),
        strides(stride_of_each),
        rank(dimensions),
        type(element_type) {}

  // The same from the other integer type of 32 bits. Only detail::size_at() and stride_at() read
  // through the pointers, and they may alias.
  template <class Int>
  tensor_view(const void* elements, dtype element_type, size_t dimensions, const Int* size_of_each,
              const detail::other_int32* stride_of_each = nullptr) noexcept
      : tensor_view(elements, element_type, dimensions,
                    reinterpret_cast<const int32_t*>(size_of_each),
                    reinterpret_cast<const int32_t*>(stride_of_each)) {
    static_assert(detail::is_same<Int, detail::other_int32> && sizeof(Int) == 4,
                  "flatring: give a tensor's sizes as signed integers of 32 bits");
  }

  const void* data;
  const int32_t* sizes;
  const int32_t* strides;  // in elements; null is row-major
  size_t rank;
  dtype type;
  uint8_t element_bytes = 0;  // needed only for a dtype that flatring does not know
  bool quantized = false;     // real value = scale * (element - zero_point)
  float scale = 0;
  int32_t zero_point = 0;
};

namespace detail {

struct scalar_access {
  static constexpr uint64_t bits(scalar value) noexcept { return value.bits_; }
  static constexpr value_type type(scalar value) noexcept { return value.type_; }
};

template <class Element>
constexpr dtype dtype_of(const Element*) noexcept {
  constexpr bool is_signed = static_cast<Element>(-1) < Element{0};
  static_assert((Element{1} | Element{0}) == 1, "flatring: give this tensor's dtype");
  switch (sizeof(Element)) {
    case 1: return is_signed ? dtype::int8 : dtype::uint8;
    case 2: return is_signed ? dtype::int16 : dtype::uint16;
    case 4: return is_signed ? dtype::int32 : dtype::uint32;
    default: return is_signed ? dtype::int64 : dtype::uint64;
  }
}
constexpr dtype dtype_of(const bool*) noexcept { return dtype::boolean; }
constexpr dtype dtype_of(const float*) noexcept { return dtype::float32; }
constexpr dtype dtype_of(const double*) noexcept { return dtype::float64; }

// What tensor() returns: a view that holds its own shape, so that it can be kept in a variable.
template <size_t Rank, bool Strided = false>
class shaped_tensor {
 public:
  FLATRING_DETAIL_INLINE shaped_tensor(const tensor_view& view, const int32_t* lengths,
                                       const int32_t* strides = nullptr) noexcept
      : view_(view) {
    for (size_t axis = 0; axis != Rank; ++axis) {
      shape_[axis] = lengths[axis];
      if constexpr (Strided) shape_[Rank + axis] = strides[axis];
    }
  }

  // Strides in elements, one for each size.
  template <size_t Count>
  FLATRING_DETAIL_INLINE shaped_tensor<Rank, true> strided(
      const int32_t (&strides)[Count]) const noexcept {
    static_assert(Count == Rank, "flatring: give one stride for each size");
    return {view_, shape_, strides};
  }

  FLATRING_DETAIL_INLINE shaped_tensor quantized(float scale, int32_t zero_point) const noexcept {
    shaped_tensor result(view_, shape_, shape_ + Rank);
    result.view_.quantized = true;
    result.view_.scale = scale;
    result.view_.zero_point = zero_point;
    return result;
  }

  // All but the shape, and the shape.
  FLATRING_DETAIL_INLINE const tensor_view& elements() const noexcept { return view_; }
  FLATRING_DETAIL_INLINE const int32_t* sizes() const noexcept { return shape_; }

  // The view points into this object, so a temporary does not convert to one.
  FLATRING_DETAIL_INLINE const tensor_view& view() const noexcept {
    view_.sizes = shape_;
    if constexpr (Strided) view_.strides = shape_ + Rank;
    return view_;
  }
  FLATRING_DETAIL_INLINE operator tensor_view() const& noexcept { return view(); }
  operator tensor_view() const&& = delete;

 private:
  mutable tensor_view view_;
  int32_t shape_[Rank == 0 ? 1 : Rank * (Strided ? 2 : 1)];
};

}  // namespace detail

// tensor(output, {1, 25, 5, 64}), then perhaps .strided({...}) and .quantized(scale, zero_point).
template <class Element, size_t Rank>
FLATRING_DETAIL_INLINE detail::shaped_tensor<Rank> tensor(const Element* data,
                                                          const int32_t (&sizes)[Rank]) noexcept {
  return {{data, detail::dtype_of(data), Rank, nullptr}, sizes};
}

// For a dtype that C++ has no type for.
template <size_t Rank>
FLATRING_DETAIL_INLINE detail::shaped_tensor<Rank> tensor(const void* data, dtype type,
                                                          const int32_t (&sizes)[Rank]) noexcept {
  return {{data, type, Rank, nullptr}, sizes};
}

// Rank 0: one element.
template <class Element>
FLATRING_DETAIL_INLINE detail::shaped_tensor<0> tensor(const Element* data) noexcept {
  return {{data, detail::dtype_of(data), 0, nullptr}, nullptr};
}

}  // namespace flatring
