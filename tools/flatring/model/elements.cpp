// SPDX-License-Identifier: MIT
#include "model/elements.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace flatring::host {

uint64_t count_elements(const tensor& item) {
  if (std::ranges::any_of(item.sizes, [](int64_t size) { return size < 0; })) return UINT64_MAX;
  if (std::ranges::count(item.sizes, 0) != 0) return 0;
  uint64_t count = 1;
  for (const int64_t size : item.sizes) {
    if (count > UINT64_MAX / static_cast<uint64_t>(size)) return UINT64_MAX;
    count *= static_cast<uint64_t>(size);
  }
  return count;
}

std::vector<int64_t> dense_strides(const std::vector<int64_t>& sizes, bool first_is_fastest) {
  std::vector<int64_t> strides(sizes.size());
  uint64_t step = 1;  // may wrap in an empty array
  for (size_t count = 0; count < sizes.size(); ++count) {
    const size_t dimension = first_is_fastest ? count : sizes.size() - 1 - count;
    strides[dimension] = static_cast<int64_t>(step);
    step *= static_cast<uint64_t>(std::max<int64_t>(sizes[dimension], 1));
  }
  return strides;
}

bool has_elements(const tensor& item) {
  const size_t size = detail::element_bytes(item.type);
  return item.contents == tensor_contents::whole && size != 0 &&
         item.data.size() / size == count_elements(item) && item.data.size() % size == 0;
}

std::string shape_text(const std::vector<int64_t>& sizes) {
  std::string text;
  for (const int64_t size : sizes) text += (text.empty() ? "" : ",") + std::to_string(size);
  return "[" + text + "]";
}

double stored_value(dtype type, byte_view bytes) {
  if (type == dtype::float32) return load<float>(bytes);
  if (type == dtype::float64) return load<double>(bytes);
  const uint32_t size = detail::element_bytes(type);
  const detail::number_format format = detail::format_of(type);
  const detail::element_bits bits(bytes.data(), size);
  if (format.is_float()) {
    const detail::float_parts parts(bits, format);
    if (parts.is_nan) return std::numeric_limits<double>::quiet_NaN();
    const int exponent = static_cast<int>(parts.exponent) - format.bias() - 30;
    const double magnitude = parts.is_infinite ? HUGE_VAL : std::ldexp(parts.significand, exponent);
    return bits.negative() ? -magnitude : magnitude;
  }
  const uint64_t at_top = uint64_t{bits.top} << 32 | bits.rest;
  const uint32_t unused_bits = 64 - 8 * size;
  return format.kind == detail::number_kind::signed_integer
             ? static_cast<double>(static_cast<int64_t>(at_top) >> unused_bits)
             : static_cast<double>(at_top >> unused_bits);
}

quantization quantization_of(const tensor& item) {
  const quantization given = item.quantized.value_or(quantization{});
  return std::isfinite(given.scale) && given.scale != 0 ? given : quantization{};
}

bool same_storage(dtype first, dtype second) {
  return detail::element_bytes(first) == detail::element_bytes(second) &&
         detail::format_of(first).kind == detail::format_of(second).kind &&
         detail::format_of(first).exponent_bits == detail::format_of(second).exponent_bits;
}

bool same_encoding(const scaled_tensor& first, const scaled_tensor& second) {
  return same_storage(first.content.type, second.content.type) &&
         first.scaling.scale == second.scaling.scale &&
         first.scaling.zero_point == second.scaling.zero_point;
}

std::vector<int64_t> squeezed_sizes(const tensor& item) {
  std::vector<int64_t> sizes = item.sizes;
  std::erase(sizes, 1);
  return sizes;
}

std::vector<size_t> row_major_order(const tensor& item) {
  std::vector<size_t> order(squeezed_sizes(item).size());
  std::iota(order.begin(), order.end(), 0);
  return order;
}

std::vector<size_t> memory_order(const tensor& item) {
  std::vector<size_t> order = row_major_order(item);
  if (item.strides.size() != item.sizes.size()) return order;
  std::vector<int64_t> strides;
  for (size_t dimension = 0; dimension < item.sizes.size(); ++dimension) {
    if (item.sizes[dimension] != 1) strides.push_back(item.strides[dimension]);
  }
  std::ranges::stable_sort(order, std::greater<>(),
                           [&](size_t dimension) { return strides[dimension]; });
  return order;
}

byte_buffer elements_in_order(const tensor& item, const std::vector<size_t>& order) {
  const std::vector<size_t> stored_order = memory_order(item);
  if (stored_order == order || item.data.empty()) return item.data;

  const size_t size = detail::element_bytes(item.type);
  const std::vector<int64_t> sizes = squeezed_sizes(item);
  std::vector<size_t> byte_steps(sizes.size());
  size_t step = size;
  for (auto dimension = stored_order.rbegin(); dimension != stored_order.rend(); ++dimension) {
    byte_steps[*dimension] = step;
    step *= static_cast<size_t>(sizes[*dimension]);
  }

  byte_buffer result(item.data.size());
  std::vector<int64_t> coordinates(sizes.size());
  size_t from = 0;
  for (size_t to = 0; to < result.size(); to += size) {
    std::memcpy(&result[to], &item.data[from], size);
    for (auto dimension = order.rbegin(); dimension != order.rend(); ++dimension) {
      from += byte_steps[*dimension];
      if (++coordinates[*dimension] < sizes[*dimension]) break;
      from -= byte_steps[*dimension] * static_cast<size_t>(coordinates[*dimension]);
      coordinates[*dimension] = 0;
    }
  }
  return result;
}

}  // namespace flatring::host
