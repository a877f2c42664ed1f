// SPDX-License-Identifier: MIT
//
// Finds the frames of a stream among other bytes, and tells which of them belong together.
#pragma once

#include <cstdint>
#include <flatring/format/frames.hpp>
#include <optional>

#include "support/bytes.hpp"

namespace flatring::host {

// A frame whose CRC holds. It may be of any version and type.
struct frame {
  detail::frame_header header;
  uint64_t offset;
  byte_view payload;

  uint64_t end() const { return offset + sizeof header + payload.size() + detail::frame_crc_bytes; }
};

// Linear in the bytes, whatever they are, since a frame's length is limited.
class frame_scanner {
 public:
  explicit frame_scanner(byte_view bytes) : bytes_(bytes), unfinished_(bytes.size()) {}

  std::optional<frame> next();

  // Once next() has returned nothing: where a frame begins that more bytes might complete, or else
  // the end.
  size_t unfinished() const { return unfinished_; }

 private:
  byte_view bytes_;
  size_t position_ = 0;
  size_t unfinished_;
};

// Follows the frames that have one stream id.
class frame_order {
 public:
  enum class verdict : uint8_t { continues, repeats, other_boot };

  // Two boots that keep the same time have the same id, but numbers never go back within one.
  verdict judge(const frame& item) const;

  // Returns how many frames are missing before this one.
  uint32_t accept(const frame& item);

 private:
  std::optional<uint32_t> sequence_;
  std::optional<uint32_t> first_event_;  // of the last page
};

// The header of a frame's page, if it holds one.
std::optional<detail::page_header> page_header_of(const frame& item);

// The same for a status or closing frame.
std::optional<detail::image_header> status_of(const frame& item);

}  // namespace flatring::host
