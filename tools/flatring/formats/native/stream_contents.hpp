// SPDX-License-Identifier: MIT
//
// All that a stream's frames say but for its pages, which can only be read once this is known.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "formats/native/stream_sorter.hpp"

namespace flatring::host {

// The tensor ring's bytes as they were sent, found by their position in that ring. It points into
// the frames.
class tensor_chunks {
 public:
  void add(const frame& item);

  // Valid until the next call.
  tensor_lookup join(const detail::tensor_descriptor& tensor);

  // Lets go of the frames before this offset in the input.
  void forget_before(uint64_t offset) {
    while (!chunks_.empty() && chunks_.front().offset < offset) chunks_.pop_front();
  }

 private:
  struct sent_chunk {
    uint64_t end;
    byte_view bytes;
    uint64_t offset;
  };

  std::deque<sent_chunk> chunks_;
  byte_buffer joined_;
  uint64_t unread_ = 0;
};

struct stream_contents {
  std::optional<detail::frame_header> first;
  std::optional<detail::image_header> status;  // the last
  record_names names;
  stored_statistics statistics;
  tensor_chunks tensors;
  byte_buffer tables;       // every entry that was sent
  size_t final_tables = 0;  // from here on: the latest round, if no page has followed it
  uint64_t unknown_frames = 0;
  bool status_follows_pages = false;
  bool closed = false;

  // Throws for a newer format. The others need a frame to have been added.
  void add(const frame& item);

  // The status, or for a capture so short or damaged that it has none, what the frames imply.
  detail::image_header header() const;
  std::optional<uint32_t> end_event() const;

  // The piece without its pages.
  tracer_piece to_piece(const stream_location& stream) &&;
};

}  // namespace flatring::host
