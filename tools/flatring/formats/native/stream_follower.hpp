// SPDX-License-Identifier: MIT
//
// Reads streams as their bytes come, in bounded memory, and hands their traces on in batches.
// It serves long captures and the live view alike.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/native/stream_sorter.hpp"
#include "reports/part/batch_cutter.hpp"

namespace flatring::host {

struct follow_options {
  std::string source;  // the capture's name
  const literal_source* firmware = nullptr;
  std::optional<uint64_t> clock_hz;
  std::optional<uint64_t> delegate_clock_hz;
  size_t batch_events = size_t{1} << 18;  // how many it holds of each stream before it cuts
  // A page waits for so many further bytes, which may bring its names and tensors.
  uint64_t delay_bytes = uint64_t{2} << 20;
  bool cuts_spans = true;  // see batch_cutter
};

// What one reading of a capture teaches the next, by trace.
using known_late_spans = std::map<size_t, late_spans>;

class stream_follower {
 public:
  // `late` must outlive it.
  stream_follower(follow_options options, known_late_spans& late, batch_consumer consumer);
  ~stream_follower();

  // Throws for a newer format, and for firmware with another build id.
  void feed(byte_buffer bytes);

  // For the health of each stream that has been heard since the last call.
  void warn(const std::vector<std::string>& sentences);

  // Decodes the pages that still wait for their names, as if no more were to come.
  void catch_up();

  // For a live view: shows each stream's decoded events that are in no batch yet, as if they were
  // its last, with its doubts so far. They stay, and come again.
  void preview(const batch_consumer& viewer);

  // Hands over the rest. Returns each stream's trace with its final health, and without events.
  std::vector<trace> finish();

  // The spans whose self time was too short in this reading, and will be right in the next.
  uint64_t missed_spans() const;

  // True if there are dumps or images too, or the streams tell of each other, so that a whole
  // reading would join or align them.
  bool needs_joining() const;

 private:
  class followed_stream;

  // Frames point into these.
  struct fed_bytes {
    uint64_t end = 0;
    byte_buffer bytes;
    std::vector<std::vector<byte_buffer>> copies;
  };

  void take_frames(std::vector<stream_location>& streams);

  follow_options options_;
  known_late_spans& late_;
  batch_consumer consumer_;
  stream_sorter sorter_;
  std::deque<fed_bytes> held_;
  std::vector<std::unique_ptr<followed_stream>> streams_;
  uint64_t fed_ = 0;
  uint64_t warned_at_ = 0;
  bool has_other_pieces_ = false;
};

}  // namespace flatring::host
