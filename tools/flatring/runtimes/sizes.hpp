// SPDX-License-Identifier: MIT
//
// Counts from the shapes in a model's file, which may be absent, unknown or absurd.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

namespace flatring::host {

// None where it is not known, or is too large to be true.
using model_count = std::optional<uint64_t>;

inline model_count times(model_count first, model_count second) {
  constexpr uint64_t most = uint64_t{1} << 53;
  if (!first || !second || (*second != 0 && *first > most / *second)) return std::nullopt;
  return *first * *second;
}

// The product of the sizes from `first` up to, but not including, `last`. As in Python, a negative
// index counts from the end.
inline model_count product(std::span<const int64_t> sizes, int64_t first = 0,
                           std::optional<int64_t> last = {}) {
  const auto rank = static_cast<int64_t>(sizes.size());
  const int64_t begin = first < 0 ? first + rank : first;
  const int64_t end = !last ? rank : *last < 0 ? *last + rank : *last;
  if (begin < 0 || begin > end || end > rank) return std::nullopt;
  model_count result = 1;
  for (const int64_t size :
       sizes.subspan(static_cast<size_t>(begin), static_cast<size_t>(end - begin))) {
    result = size < 0 ? std::nullopt : times(result, static_cast<uint64_t>(size));
  }
  return result;
}

}  // namespace flatring::host
