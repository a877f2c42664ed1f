// SPDX-License-Identifier: MIT
//
// Sorts frames into streams as their bytes come, and accounts for the bytes between them.
#pragma once

#include <optional>
#include <vector>

#include "formats/native/frames.hpp"
#include "formats/native/record_names.hpp"
#include "model/trace.hpp"

namespace flatring::host {

// What one tracer sent in one boot.
struct stream_location {
  byte_range range;  // from its first frame to its last; another tracer's may lie between
  byte_buffer build_id;
  std::vector<frame> frames;        // one or more
  std::vector<byte_buffer> copies;  // the payloads that did not come in one piece
  std::vector<damage> damaged;
  uint64_t missing_frames = 0;
};

class stream_sorter {
 public:
  // The bytes must outlive the streams, which point into them. Throws where there are too many.
  void feed(byte_view bytes);

  // Every stream, by its first frame; none where no frame was valid.
  std::vector<stream_location> finish();

 private:
  void add(frame item, const frame_context& context);
  void note_tail(byte_range range);

  frame_decoder decoder_;
  std::vector<stream_location> streams_;
  std::optional<size_t> latest_;
  uint64_t end_ = 0;  // of the last frame
};

inline std::vector<stream_location> find_streams(byte_view bytes) {
  stream_sorter sorter;
  sorter.feed(bytes);
  return sorter.finish();
}

// Throws for a newer format, and for firmware with another build id.
trace read_stream(const stream_location& stream, const literal_source* firmware = nullptr);

}  // namespace flatring::host
