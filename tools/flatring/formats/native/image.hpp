// SPDX-License-Identifier: MIT
//
// Reads a copy of a tracer's memory, taken at any instant.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/native/record_names.hpp"
#include "formats/native/tracer_piece.hpp"
#include "model/trace.hpp"

namespace flatring::host {

struct image_location {
  uint64_t offset = 0;
  uint64_t size = 0;     // as its header claims; the input may end sooner
  uint32_t address = 0;  // on the device; the low half, with 64-bit pointers
  byte_buffer build_id;
};

// Every sound header in the bytes, at any alignment. Linear in their length.
std::vector<image_location> find_images(byte_view bytes);

// `missing` lists, in order, the ranges of `bytes` that hold no data. What they touch, and what
// lies past the end, is left out and reported. Throws where the header cannot be used.
// The piece points into `bytes` and `missing`.
tracer_piece image_piece(byte_view bytes, uint64_t offset, std::span<const byte_range> missing = {},
                         const literal_source* firmware = nullptr);

// The trace of that image alone.
inline trace read_image(byte_view bytes, uint64_t offset, std::span<const byte_range> missing = {},
                        const literal_source* firmware = nullptr) {
  return read_piece(image_piece(bytes, offset, missing, firmware), firmware);
}

}  // namespace flatring::host
