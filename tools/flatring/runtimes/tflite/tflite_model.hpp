// SPDX-License-Identifier: MIT
//
// The operators of a TensorFlow Lite model (.tflite).
#pragma once

#include <cstdint>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

struct tflite_model {
  // The operators of each, in the order in which they run.
  std::vector<std::vector<instruction_label>> subgraphs;
  // Of all the first subgraph's tensors, modulo 2^32, as the adapter counts them.
  uint32_t elements = 0;
};

// Throws unless the file passes the FlatBuffers verifier and is within the limits of
// docs/reference/captures.md.
tflite_model read_tflite(byte_view file);

}  // namespace flatring::host
