// SPDX-License-Identifier: MIT
#include "formats/npy/numpy_array.hpp"

#include <algorithm>
#include <cstring>

#include "formats/npy/numpy_types.hpp"
#include "model/elements.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_numpy_rank = 32;

// Exactly: float32 holds every bfloat16 and 8-bit float.
byte_buffer widen_to_float32(dtype type, byte_view bytes) {
  const size_t size = detail::element_bytes(type);
  byte_buffer wide(bytes.size() / size * sizeof(float));
  for (size_t index = 0; index < bytes.size() / size; ++index) {
    const auto value = static_cast<float>(stored_value(type, bytes.subspan(index * size)));
    std::memcpy(&wide[index * sizeof value], &value, sizeof value);
  }
  return wide;
}

}  // namespace

std::optional<numpy_array> as_numpy(const tensor& content) {
  if (!has_elements(content)) {
    if (content.data.empty()) return std::nullopt;
    return numpy_array{dtype::uint8,
                       {static_cast<int64_t>(content.data.size())},
                       {content.data.begin(), content.data.end()}};
  }
  numpy_array array{content.type, content.sizes,
                    elements_in_order(content, row_major_order(content))};
  if (array.sizes.size() > max_numpy_rank) {
    array.sizes = {static_cast<int64_t>(count_elements(content))};
  }
  if (std::ranges::none_of(numpy_dtypes,
                           [&](dtype known) { return same_storage(known, content.type); })) {
    array.type = dtype::float32;
    array.bytes = widen_to_float32(content.type, array.bytes);
  }
  return array;
}

}  // namespace flatring::host
