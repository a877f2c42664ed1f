// SPDX-License-Identifier: MIT
//
// What one tensor holds, in real units. Elements go through the firmware's own digest function,
// so a tensor and its digest give the same figures.
#pragma once

#include <cstdint>
#include <optional>

#include "model/elements.hpp"

namespace flatring::host {

struct tensor_statistics {
  // Each is NaN where no element counts towards it. The mean is of the finite elements.
  double minimum = 0;
  double maximum = 0;
  double mean = 0;
  double mean_uncertainty = 0;  // a digest's sum of floats is rounded
  uint64_t nan_count = 0;
  uint64_t infinity_count = 0;
};

// True where there are elements or a digest, of a known dtype.
bool has_data(const tensor& item);

// The recorded digest, or that of the elements as they would lie in the memory of `model`, which
// has the same squeezed sizes. The tensor must have data.
detail::tensor_digest digest_like(const tensor& item, const tensor& model);

tensor_statistics read_digest(const scaled_tensor& one, const detail::tensor_digest& digest);

std::optional<tensor_statistics> statistics_of(const tensor& item);

}  // namespace flatring::host
