// SPDX-License-Identifier: MIT
//
// A bare-metal delegate backend: it runs the whole network as one instruction of its caller, and
// reports each layer as a delegate span with its output tensor.
#pragma once

#include "model.hpp"

namespace spotter {

// Lays out the weights and the activations. Call it once, first in a run.
void load_network();

// Returns the scores, which stay valid until the next call.
const int8_t* run_network(const int8_t* input, int32_t instruction);

}  // namespace spotter
