// SPDX-License-Identifier: MIT
//
// Which spans count as kernels. That depends on the names that a runtime gives its spans.
#pragma once

#include <vector>

#include "time/nesting.hpp"

namespace flatring::host {

// Dispatches, and the innermost operator or delegate call of an instruction, so that no time is
// counted twice. One entry for each event of the trace.
std::vector<bool> find_kernels(const timeline& axis, size_t trace_index, const nesting& tree);

}  // namespace flatring::host
