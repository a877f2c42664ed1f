// SPDX-License-Identifier: MIT
//
// Makes the samples of two captures comparable, before any test is made of them.
#pragma once

#include <vector>

#include "reports/diff/noise.hpp"

namespace flatring::host {

struct paired_samples {
  both<samples> sides;  // those that count; neither is empty
  bool paired = false;
  // For each sample: its value, and the logarithm of that. Where they are paired, both are less
  // what the base took for the same input, so that the inputs' own spread is no noise.
  both<std::vector<double>> values;
  both<std::vector<double>> logs;
  // Ascending, for the figures that are shown. Where they are paired, each sample of the base
  // stands for its input on both sides, so that the two have the same mix of inputs.
  both<std::vector<double>> levels;
};

// Values below `least` count as that in a logarithm.
paired_samples pair_samples(both<samples> sides, double least);

// The mean of ascending values without the lowest and the highest fifth.
double trimmed_mean(const std::vector<double>& sorted);

}  // namespace flatring::host
