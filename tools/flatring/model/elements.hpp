// SPDX-License-Identifier: MIT
//
// A tensor's elements: their values, and their order in memory.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/events.hpp"

namespace flatring::host {

// The product of the sizes; UINT64_MAX where one is negative or the product overflows.
uint64_t count_elements(const tensor& item);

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

}  // namespace flatring::host
