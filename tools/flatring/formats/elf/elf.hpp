// SPDX-License-Identifier: MIT
//
// What a firmware's ELF file says: its GNU build id, and the constants at its addresses.
#pragma once

#include "formats/native/record_names.hpp"
#include "support/bytes.hpp"

namespace flatring::host {

// Reads a linked, little-endian file of 32 or 64 bits, or throws. The result refers to the bytes.
literal_source literals_of(byte_view file);

}  // namespace flatring::host
