// SPDX-License-Identifier: MIT
//
// Counts a stream's frames, events and losses as its bytes arrive, without decoding the records.
#pragma once

#include <cstdint>
#include <unordered_map>

#include "formats/native/frames.hpp"

namespace flatring::host {

struct stream_counts {
  uint64_t frames = 0;
  uint64_t events = 0;
  uint64_t lost_events = 0;  // on the device or on the way, since the first frame that came
  uint64_t missing_frames = 0;
  uint64_t streams = 0;  // one for each tracer and boot
};

class stream_tally {
 public:
  // Adds to `counts`. Returns the bytes that are now settled, valid until the next call: all that
  // have come, but for a frame that is not yet whole.
  byte_view add(byte_view bytes, stream_counts& counts);

  // The bytes that are not yet settled.
  byte_view unfinished() const { return byte_view(buffer_).subspan(settled_); }

 private:
  struct progress {
    frame_order order;
    std::optional<uint32_t> next_event;
  };

  void count(const frame& item, stream_counts& counts);

  byte_buffer buffer_;
  size_t settled_ = 0;
  std::unordered_map<uint32_t, progress> streams_;
};

}  // namespace flatring::host
