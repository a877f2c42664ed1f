// SPDX-License-Identifier: MIT
//
// Sorts frames into streams as their bytes come, and accounts for the bytes between them.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <vector>

#include "formats/native/frames.hpp"
#include "formats/native/record_names.hpp"
#include "formats/native/tracer_piece.hpp"
#include "model/trace.hpp"

namespace flatring::host {

// What one tracer sent in one boot.
struct stream_location {
  byte_range range;  // from its first frame to its last; another tracer's may lie between
  byte_buffer build_id;
  std::vector<frame> frames;  // one or more
  // The payloads that did not come in one piece.
  std::shared_ptr<std::vector<byte_buffer>> copies = std::make_shared<std::vector<byte_buffer>>();
  std::vector<frame_run> runs;
  bool closed = false;  // its last frame ended a flush
  byte_range tail;      // the other bytes after its last frame, unless it is closed
};

class stream_sorter {
 public:
  // The bytes must outlive the streams, which point into them. Throws where there are too many.
  void feed(byte_view bytes);

  // The streams so far. A caller may take their frames and copies, and all runs but the last.
  std::vector<stream_location>& streams() { return streams_; }

  // How many of the bytes so far were whole frames.
  uint64_t framed_bytes() const { return framed_bytes_; }

  // Every stream, by its first frame; none where no frame was valid.
  std::vector<stream_location> finish();

 private:
  void add(frame item, const frame_context& context);
  void note_tail(byte_range range);

  frame_decoder decoder_;
  std::vector<stream_location> streams_;
  std::optional<size_t> latest_;
  uint64_t framed_bytes_ = 0;
  uint64_t end_ = 0;  // of the last frame
};

inline std::vector<stream_location> find_streams(byte_view bytes) {
  stream_sorter sorter;
  sorter.feed(bytes);
  return sorter.finish();
}

// The piece points into the bytes that were fed. Throws for a newer format, and for firmware with
// another build id.
tracer_piece stream_piece(const stream_location& stream, const literal_source* firmware = nullptr);

// The trace of that stream alone.
inline trace read_stream(const stream_location& stream, const literal_source* firmware = nullptr) {
  return read_piece(stream_piece(stream, firmware), firmware);
}

// Whether bytes that are no whole frame may be what is left of one. Console text never is.
inline bool may_be_part_of_frame(byte_view bytes) {
  return std::ranges::any_of(
      bytes, [](uint8_t byte) { return byte == 0 || byte == detail::frame_marker[0]; });
}

}  // namespace flatring::host
