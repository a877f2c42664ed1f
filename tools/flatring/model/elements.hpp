// SPDX-License-Identifier: MIT
//
// A tensor's elements: their values, and their order in memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <flatring/format/vocabulary.hpp>
#include "model/events.hpp"

namespace flatring::host {

// The product of the sizes; UINT64_MAX where one is negative or the product overflows.
uint64_t count_elements(const tensor& item);

// The strides of a tensor without holes, row-major unless the first dimension is the fastest.
std::vector<int64_t> dense_strides(const std::vector<int64_t>& sizes,
                                   bool first_is_fastest = false);

// True where the dtype is known and `data` holds every element.
bool has_elements(const tensor& item);

// As in "[1,25,5,64]".
std::string shape_text(const std::vector<int64_t>& sizes);

// The stored number, without quantization. `bytes` starts with one element of a known dtype.
double stored_value(dtype type, byte_view bytes);

// None where the scale is 0 or not finite: it would make all elements equal.
quantization quantization_of(const tensor& item);

// A tensor with the quantization that applies to it.
struct scaled_tensor {
  const tensor& content;
  quantization scaling = quantization_of(content);

  double real(double stored) const { return (stored - scaling.zero_point) * scaling.scale; }
  bool is_float() const { return detail::format_of(content.type).is_float(); }
};

// True where the same bits mean the same stored number, as in int8 and qint8.
bool same_storage(dtype first, dtype second);

// True where they also mean the same real number.
bool same_encoding(const scaled_tensor& first, const scaled_tensor& second);

// The sizes that are not 1. Batch and other such dimensions come and go between frameworks.
std::vector<int64_t> squeezed_sizes(const tensor& item);

// Indices into squeezed_sizes(), from the slowest dimension in memory to the fastest.
std::vector<size_t> memory_order(const tensor& item);
std::vector<size_t> row_major_order(const tensor& item);

// The elements of a tensor that has them, as they would lie in that order.
byte_buffer elements_in_order(const tensor& item, const std::vector<size_t>& order);

// NumPy's name, or PyTorch's where NumPy has none.
inline std::string dtype_name(dtype type) {
  switch (type) {
    case dtype::uint8: return "uint8";
    case dtype::int8: return "int8";
    case dtype::int16: return "int16";
    case dtype::int32: return "int32";
    case dtype::int64: return "int64";
    case dtype::float16: return "float16";
    case dtype::float32: return "float32";
    case dtype::float64: return "float64";
    case dtype::boolean: return "bool";
    case dtype::qint8: return "qint8";
    case dtype::quint8: return "quint8";
    case dtype::qint32: return "qint32";
    case dtype::bfloat16: return "bfloat16";
    case dtype::quint4x2: return "quint4x2";
    case dtype::quint2x4: return "quint2x4";
    case dtype::bits16: return "bits16";
    case dtype::float8_e5m2: return "float8_e5m2";
    case dtype::float8_e4m3fn: return "float8_e4m3fn";
    case dtype::float8_e5m2fnuz: return "float8_e5m2fnuz";
    case dtype::float8_e4m3fnuz: return "float8_e4m3fnuz";
    case dtype::uint16: return "uint16";
    case dtype::uint32: return "uint32";
    case dtype::uint64: return "uint64";
  }
  return "unknown_" + std::to_string(static_cast<unsigned>(type));
}

}  // namespace flatring::host
