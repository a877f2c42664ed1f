// SPDX-License-Identifier: MIT
//
// A tensor's digest: what stands in for its elements when they do not fit.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "vocabulary.hpp"

namespace flatring::detail {

struct tensor_digest {
  uint32_t checksum;
  uint32_t nan_count;
  uint64_t minimum;
  uint64_t maximum;
  uint64_t sum;
  int32_t sum_exponent;
  uint32_t infinity_count;
};

// `data` holds `count` elements of a known dtype, at any alignment.
inline tensor_digest digest_of(dtype /*type*/, const void* /*data*/, size_t /*count*/) noexcept {
  return {};
}

}  // namespace flatring::detail
