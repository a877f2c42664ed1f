// SPDX-License-Identifier: MIT
//
// How far two tensors are apart, element by element and in real units.
// docs/reference/tensors.md has the formulas.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <vector>

#include "model/elements.hpp"

namespace flatring::host {

// With none set, a pair is judged by the precision of its dtypes; otherwise by those that are.
struct tolerances {
  std::optional<double> absolute;
  std::optional<double> relative;
  std::optional<double> max_mse;
  std::optional<double> min_snr;
  std::optional<double> min_cosine;

  bool any() const { return absolute || relative || max_mse || min_snr || min_cosine; }

  // The largest error allowed beside a reference value of that size.
  double allowance(double reference) const {
    if (!absolute && !relative) return HUGE_VAL;
    return absolute.value_or(0) + relative.value_or(0) * std::abs(reference);
  }
};

// Over the positions where both elements are finite.
struct error_metrics {
  double max_error = 0;
  double mse = 0;
  double snr = HUGE_VAL;  // dB
  double cosine = 1;
  uint64_t differing = 0;
  uint64_t out_of_tolerance = 0;
  uint64_t non_finite_mismatches = 0;   // a NaN or infinity that the other side lacks
  std::vector<int64_t> worst_position;  // of max_error, if that is not 0
};

// Both have their elements, and the same squeezed sizes.
error_metrics measure_errors(const scaled_tensor& reference, const scaled_tensor& candidate,
                             const tolerances& limits);

}  // namespace flatring::host
