// SPDX-License-Identifier: MIT
//
// The one decoder of frames, for files and live links alike. It is fed bytes as they come, finds
// the frames among them, and tells which belong together. How the bytes are cut changes nothing.
// A packed frame is followed by the pages in it, each as a frame of type `page`.
#pragma once

#include <cstdint>
#include <flatring/format/frames.hpp>
#include <functional>
#include <optional>
#include <unordered_map>

#include "formats/native/page_unpacker.hpp"
#include "support/bytes.hpp"

namespace flatring::host {

// A frame whose CRC holds. It may be of any version and type.
struct frame {
  detail::frame_header header;
  uint64_t offset;  // counted from the first byte that was fed
  byte_view payload;
  // It is a page out of the packed frame before it. It has that frame's number, and no bytes of
  // the input.
  bool unpacked = false;

  uint64_t end() const {
    return offset + (unpacked ? 0 : sizeof header + payload.size() + detail::frame_crc_bytes);
  }
};

// How a frame relates to those before it.
struct frame_context {
  size_t stream = 0;      // one for each tracer and boot, counted from 0 as they first appear
  bool begins = false;    // it is the first of its stream to come
  bool repeats = false;   // it has the number of the one before
  uint32_t missing = 0;   // frames of its stream that should have come just before it
  bool in_place = false;  // its payload lies in the caller's bytes; otherwise it lasts for the call
};

// Linear in the bytes, whatever they are, since a frame's length is limited.
class frame_decoder {
 public:
  using consumer = std::function<void(const frame&, const frame_context&)>;

  void feed(byte_view bytes, const consumer& output);

  // Ends the input. Frames may have waited behind bytes that only began like one.
  void finish(const consumer& output);

  uint64_t fed() const { return held_at_ + held_.size(); }

  // Where a frame begins that is not whole yet, or else fed().
  uint64_t settled() const { return held_at_; }

 private:
  struct numbering {
    size_t stream = 0;
    uint32_t sequence = 0;
    std::optional<uint32_t> first_event;  // of the last page
    bool has_jumped = false;              // frames have gone missing since that page
    page_unpacker unpacker;
  };

  void scan(byte_view bytes, bool at_end, const consumer& output);
  void hand_over(const frame& item, const consumer& output);

  byte_buffer held_;
  uint64_t held_at_ = 0;
  std::unordered_map<uint32_t, numbering> latest_;  // by stream id
  size_t streams_ = 0;
};

// The header of a frame's page, if it holds one.
std::optional<detail::page_header> page_header_of(const frame& item);

// The same for a status or closing frame.
std::optional<detail::image_header> status_of(const frame& item);

}  // namespace flatring::host
