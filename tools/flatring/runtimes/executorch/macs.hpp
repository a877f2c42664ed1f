// SPDX-License-Identifier: MIT
//
// How much work ExecuTorch's kernels do.
#pragma once

#include "runtimes/executorch/pte_program.hpp"
#include "runtimes/sizes.hpp"

namespace flatring::host {

// The multiply-accumulates of one call: 0 for a kernel that has no inner product, and none for a
// delegate, a custom kernel or dynamic shapes.
model_count pte_macs(const pte_instruction& instruction);

}  // namespace flatring::host
