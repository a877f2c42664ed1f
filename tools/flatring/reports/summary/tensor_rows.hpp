// SPDX-License-Identifier: MIT
//
// Statistics for each place that logs a tensor, over all runs.
#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

struct tensor_row {
  std::string name;
  std::string site;
  std::string type;  // with the shape
  uint64_t whole = 0;
  uint64_t digests = 0;
  uint64_t missing = 0;
  double minimum = NAN;  // NaN where no element counts
  double maximum = NAN;
  double mean = NAN;
  uint64_t nan_count = 0;
  double finite_count = 0;
};

// In order of first appearance.
std::vector<tensor_row> summarize_tensors(std::span<const trace> traces);

}  // namespace flatring::host
