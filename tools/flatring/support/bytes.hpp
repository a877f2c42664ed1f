// SPDX-License-Identifier: MIT
//
// Views of raw bytes. Every stored format is little-endian, and so must the host be.
#pragma once

#include <zlib.h>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

namespace flatring::host {

static_assert(std::endian::native == std::endian::little);

using byte_view = std::span<const uint8_t>;
using byte_buffer = std::vector<uint8_t>;

struct byte_range {
  uint64_t offset = 0;
  uint64_t size = 0;

  uint64_t end() const { return offset + size; }
};

// Reads a T at any alignment. The caller has checked that it lies within the bytes.
template <class T>
T load(byte_view bytes, size_t offset = 0) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

inline std::string_view as_text(byte_view bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline byte_view as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

// The standard CRC-32.
inline uint32_t crc32_of(byte_view bytes) {
  return static_cast<uint32_t>(crc32_z(0, bytes.data(), bytes.size()));
}

}  // namespace flatring::host
