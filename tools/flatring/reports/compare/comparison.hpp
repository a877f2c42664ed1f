// SPDX-License-Identifier: MIT
//
// Holds the tensors of one capture against those of a reference: chooses the runs, pairs the
// tensors and judges each pair.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/compare/pairs.hpp"

namespace flatring::host {

struct compared_side {
  std::string path;
  std::optional<uint64_t> run;         // the only one to use
  std::vector<logged_tensor> tensors;  // one or more
};

struct comparison {
  std::vector<tensor_pair> pairs;  // they point into the sides
  std::vector<std::string> warnings;
  bool diverged = false;
  bool all_judged = true;  // no run was left out, and each pair has a clear result
};

// Takes the runs that are not compared out of the sides. Throws where nothing can be compared.
comparison compare_sides(compared_side& reference, compared_side& candidate,
                         const tolerances& limits);

// A table for people, or one JSON object.
std::string comparison_text(const std::vector<tensor_pair>& pairs);
std::string comparison_json(const std::vector<tensor_pair>& pairs,
                            const std::vector<std::string>& warnings);

}  // namespace flatring::host
