// SPDX-License-Identifier: MIT
//
// The operators of a TensorFlow Lite model (.tflite).
#pragma once

#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

// By subgraph, then in the order in which they run.
using tflite_operators = std::vector<std::vector<instruction_label>>;

// Throws unless the file passes the FlatBuffers verifier and is within the limits of
// docs/models.md.
tflite_operators read_tflite(byte_view file);

}  // namespace flatring::host
