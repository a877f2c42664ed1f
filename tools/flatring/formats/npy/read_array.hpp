// SPDX-License-Identifier: MIT
//
// Reads one NumPy array file: versions 1 to 3, either byte order, C or Fortran order.
#pragma once

#include "model/events.hpp"
#include "support/bytes.hpp"

namespace flatring::host {

// Throws where the file is damaged or its elements are not plain numbers.
tensor read_npy(byte_view bytes);

}  // namespace flatring::host
