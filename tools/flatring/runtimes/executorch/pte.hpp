// SPDX-License-Identifier: MIT
//
// Labels a trace's instructions from the ExecuTorch program (.pte) that ran.
#pragma once

#include "model/trace.hpp"

namespace flatring::host {

// True where the trace holds ExecuTorch's own spans, which a model can be checked against.
bool has_runtime_instructions(const trace& source);

// Fills target.instructions. A trace does not name its method, so each run is matched to the
// methods that could have left its spans and tensors. Throws, with the reason, where a run fits
// none, and where the file is no program.
void label_from_pte(trace& target, byte_view file);

}  // namespace flatring::host
