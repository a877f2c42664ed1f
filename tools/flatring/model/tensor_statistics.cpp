// SPDX-License-Identifier: MIT
#include "model/tensor_statistics.hpp"

#include <algorithm>
#include <cmath>

namespace flatring::host {

bool has_data(const tensor& item) {
  return has_elements(item) || (item.digest && detail::element_bytes(item.type) != 0);
}

detail::tensor_digest digest_like(const tensor& item, const tensor& model) {
  if (!has_elements(item)) return item.digest.value();
  const byte_buffer bytes = elements_in_order(item, memory_order(model));
  return detail::digest_of(item.type, bytes.data(), count_elements(item));
}

tensor_statistics read_digest(const scaled_tensor& one, const detail::tensor_digest& digest) {
  const dtype type = one.content.type;
  const auto value_of = [&](const uint64_t& bits) {
    return stored_value(type, {reinterpret_cast<const uint8_t*>(&bits), sizeof bits});
  };
  const auto count = static_cast<double>(count_elements(one.content));
  tensor_statistics result{NAN, NAN, NAN, 0, digest.nan_count, digest.infinity_count};
  if (count <= digest.nan_count) return result;
  const double least = value_of(digest.minimum);
  const double greatest = value_of(digest.maximum);
  result.minimum = std::min(one.real(least), one.real(greatest));
  result.maximum = std::max(one.real(least), one.real(greatest));

  const double finite = count - digest.nan_count - digest.infinity_count;
  const bool sum_wraps = !one.is_float() && count * std::max(-least, greatest) >= 0x1p63;
  if (finite <= 0 || sum_wraps) return result;
  const auto sum = static_cast<double>(static_cast<int64_t>(digest.sum));
  result.mean = one.real(std::ldexp(sum / finite, digest.sum_exponent));
  if (one.is_float()) {
    result.mean_uncertainty = std::ldexp(std::abs(one.scaling.scale), digest.sum_exponent);
  }
  return result;
}

std::optional<tensor_statistics> statistics_of(const tensor& item) {
  if (!has_data(item)) return std::nullopt;
  return read_digest({item}, digest_like(item, item));
}

}  // namespace flatring::host
