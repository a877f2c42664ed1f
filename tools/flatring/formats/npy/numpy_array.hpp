// SPDX-License-Identifier: MIT
//
// A tensor in a form that NumPy can hold.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

struct numpy_array {
  dtype type;
  std::vector<int64_t> sizes;
  byte_buffer bytes;  // little-endian, in row-major order
};

// A float that NumPy lacks becomes float32, and an unknown dtype its bytes. Nothing where the trace
// holds only a digest or a shape.
std::optional<numpy_array> as_numpy(const tensor& content);

}  // namespace flatring::host
