// SPDX-License-Identifier: MIT
//
// The standard CRC-32.
#pragma once

#include <zlib.h>

#include <cstdint>

#include "support/bytes.hpp"

namespace flatring::host {

inline uint32_t crc32_of(byte_view bytes) {
  return static_cast<uint32_t>(crc32_z(0, bytes.data(), bytes.size()));
}

}  // namespace flatring::host
