// SPDX-License-Identifier: MIT
//
// ETDumps with our extension, and the analysis of them. The input is its own debug buffer.
#include "harness.hpp"

void flatring::host::fuzz(byte_view input) {
  search_options options;
  options.tensors = input;
  read_and_analyse(input, options);
}
