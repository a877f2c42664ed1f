// SPDX-License-Identifier: MIT
//
// Judges one tensor against its reference, from their elements or their digests.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "reports/compare/metrics.hpp"

namespace flatring::host {

enum class match : uint8_t {
  identical,
  close,      // within the tolerances
  plausible,  // digests: nothing shows that a tolerance is exceeded
  diverged,
  ambiguous,
  unpaired,
  no_data,
};

const char* match_name(match outcome);

struct tensor_difference {
  match outcome = match::no_data;
  std::string reason;
  std::optional<error_metrics> metrics;  // from elements, or from equal digests
  std::optional<double> error_at_least;  // from digests that are not equal
  bool by_digest = false;
};

tensor_difference compare_tensors(const tensor& reference, const tensor& candidate,
                                  const tolerances& limits);

}  // namespace flatring::host
