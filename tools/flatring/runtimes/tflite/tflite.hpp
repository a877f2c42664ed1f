// SPDX-License-Identifier: MIT
//
// Matches a trace of TFLite Micro with its model. Each operator is one span, named as its type,
// with its subgraph as the chain and its index as the instruction.
#pragma once

#include "runtimes/models.hpp"

namespace flatring::host {

// Throws where the file is damaged.
model_file open_tflite(const std::string& path, byte_view bytes);

}  // namespace flatring::host
