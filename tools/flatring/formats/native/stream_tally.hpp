// SPDX-License-Identifier: MIT
//
// Counts a stream's frames, events and losses as its bytes arrive, without decoding the records.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/native/frames.hpp"

namespace flatring::host {

struct stream_counts {
  uint64_t frames = 0;
  uint64_t events = 0;
  uint64_t lost_events = 0;  // on the device or on the way, since the first frame that came
  uint64_t missing_frames = 0;
  uint64_t streams = 0;  // one for each tracer and boot
  bool flushed = false;  // the last frame was a closing one
};

class stream_tally {
 public:
  explicit stream_tally(stream_counts& counts) : counts_(counts) {}

  void feed(byte_view bytes) { decoder_.feed(bytes, std::bind_front(&stream_tally::add, this)); }
  void finish() { decoder_.finish(std::bind_front(&stream_tally::add, this)); }
  uint64_t settled() const { return decoder_.settled(); }

 private:
  void add(const frame& item, const frame_context& context);

  stream_counts& counts_;
  frame_decoder decoder_;
  std::vector<std::optional<uint32_t>> next_event_;  // by stream
};

}  // namespace flatring::host
