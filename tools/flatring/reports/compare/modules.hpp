// SPDX-License-Identifier: MIT
//
// Finds the instructions that compute the outputs of PyTorch's modules.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/logged_tensors.hpp"

namespace flatring::host {

// `names` has an entry for each of `references`, or none at all. A reference whose name is the path
// of a module in the traces' labels moves to the last instruction of that module, and takes the
// name. One whose module ends inside a delegate call, or has no instruction, gets no counterpart.
void place_by_module(std::vector<logged_tensor>& references, const std::vector<std::string>& names,
                     std::span<const trace> traces);

}  // namespace flatring::host
