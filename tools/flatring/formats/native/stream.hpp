// SPDX-License-Identifier: MIT
//
// Reads streams of frames. Damage costs only the frames that it touches.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/native/frames.hpp"
#include "formats/native/record_names.hpp"
#include "model/trace.hpp"

namespace flatring::host {

// What one tracer sent in one boot. It points into the bytes that were searched.
struct stream_location {
  byte_range range;  // from its first frame to its last; another tracer's may lie between
  byte_buffer build_id;
  std::vector<frame> frames;  // one or more
  std::vector<damage> damaged;
  uint64_t missing_frames = 0;
};

// Every stream in the bytes, by its first frame; none where they hold no valid frame. Linear in
// their length. Throws only where there are too many.
std::vector<stream_location> find_streams(byte_view bytes);

// Throws for a newer format, and for firmware with another build id.
trace read_stream(const stream_location& stream, const literal_source* firmware = nullptr);

}  // namespace flatring::host
