// SPDX-License-Identifier: MIT
//
// Digests as the device computes them: tuned for the dtypes that models mostly have.
// format/digest.hpp is the definition, which the host uses and the tests compare these with.
#pragma once

#include "digest/bytes.hpp"
#include "digest/float32.hpp"

namespace flatring::detail {

// `data` holds `count` elements of a known dtype, at any alignment.
FLATRING_DETAIL_INLINE tensor_digest tuned_digest_of(dtype type, const void* data,
                                                     uint32_t count) noexcept {
  const number_format format = format_of(type);
  const bool is_bytes = element_bytes(type) == 1 && !format.is_float();
  const bool is_tuned = is_bytes || (type == dtype::float32 && address_of(data) % 4 == 0);
  tensor_digest digest = digest_of(type, data, is_tuned ? 0 : count);
  if (!is_tuned || count == 0) return digest;
  if (is_bytes) {
    digest_bytes(digest, at_offset<uint8_t>(data), count,
                 format.kind == number_kind::signed_integer);
  } else {
    digest_float32(digest, at_offset<uint8_t>(data), count);
  }
  return digest;
}

}  // namespace flatring::detail
