// SPDX-License-Identifier: MIT
//
// Saves the bytes of a live link as they come, and counts the frames in them, binary or as text.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>

#include "formats/native/stream_tally.hpp"

namespace flatring::host {

class recording {
 public:
  // `save` gets the bytes in order. Only the start of a frame waits for the rest of it.
  explicit recording(std::function<void(byte_view)> save) : save_(std::move(save)) {}

  // Gets the bytes of each sequence of frames: channel 0 is the link itself, and each text sink
  // is another.
  std::function<void(uint32_t channel, byte_view)> watcher;

  void add(byte_view bytes);

  // Leaves out a frame that the end cut short. What only looks like one, in other bytes, stays.
  void finish();

  const stream_counts& counts() const { return counts_; }
  uint64_t bytes() const { return written_ + unwritten_.size(); }
  bool has_trace() const { return counts_.frames != 0 || lines_ != 0; }

  // Frames have come, and the last of them did not end a flush.
  bool is_in_mid_stream() const { return counts_.frames != 0 && !counts_.flushed; }

  bool is_console_text() const { return lines_ != 0; }

  // As in "1.5 KiB, 3 frames, 80 events, 0 lost".
  std::string describe() const;

 private:
  void write_until(uint64_t offset);

  std::function<void(byte_view)> save_;
  stream_counts counts_;
  stream_tally binary_{counts_};
  std::map<uint16_t, stream_tally> in_text_;
  byte_buffer unwritten_;
  std::string text_;  // may end with the start of a line
  uint64_t written_ = 0;
  uint64_t lines_ = 0;
};

}  // namespace flatring::host
