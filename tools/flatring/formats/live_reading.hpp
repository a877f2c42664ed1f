// SPDX-License-Identifier: MIT
//
// Keeps the figures of a live link up to date, in bounded memory.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "formats/native/stream_follower.hpp"
#include "reports/live/live.hpp"

namespace flatring::host {

class live_reading {
 public:
  // Only stores them. Each channel, such as a text sink, has its own sequence of frames.
  void add(uint32_t channel, byte_view bytes);

  // Of all that has come, but for the last few pages on a busy link. Throws where the streams
  // cannot be read.
  live_tally figures();

 private:
  struct channel_state {
    byte_buffer unread;
    known_late_spans late;
    std::optional<stream_follower> follower;
  };

  void begin_again();

  std::map<uint32_t, channel_state> channels_;
  std::map<std::pair<uint32_t, size_t>, size_t> trace_numbers_;  // by channel and index there
  live_tally handed_over_;
  bool is_opening_ = true;
};

}  // namespace flatring::host
