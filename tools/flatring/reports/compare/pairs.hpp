// SPDX-License-Identifier: MIT
//
// Finds each tensor's counterpart in a reference and judges the two. It never guesses from the
// order in which an operator logged its results.
#pragma once

#include <vector>

#include "model/logged_tensors.hpp"
#include "reports/compare/judgement.hpp"

namespace flatring::host {

struct tensor_pair {
  const logged_tensor* reference = nullptr;  // null where unpaired; the nearest where ambiguous
  const logged_tensor* candidate = nullptr;  // null where only the reference has it
  tensor_difference difference;

  match outcome() const { return difference.outcome; }
  bool is_judged() const {
    return outcome() == match::identical || outcome() == match::close ||
           outcome() == match::diverged;
  }
  const logged_tensor& either() const { return candidate != nullptr ? *candidate : *reference; }
};

// One for each candidate, in their order, then one for each reference tensor that is left.
std::vector<tensor_pair> pair_tensors(const std::vector<logged_tensor>& references,
                                      const std::vector<logged_tensor>& candidates,
                                      const tolerances& limits);

}  // namespace flatring::host
