// SPDX-License-Identifier: MIT
//
// Turns one stream's packed frames back into the pages that the device took from its ring.
#pragma once

#include <cstdint>
#include <flatring/format/frames.hpp>
#include <flatring/format/packing.hpp>
#include <optional>
#include <vector>

#include "support/bytes.hpp"

namespace flatring::host {

class page_unpacker {
 public:
  // The pages that this frame completes. After a packed frame that is missing or malformed there
  // are none, until a frame resets the predictions; the next page's header then shows the loss.
  std::vector<byte_buffer> unpack(const detail::frame_header& header, byte_view payload);

 private:
  class cursor;

  bool read_item(cursor& input);
  bool read_header(cursor& input, bool is_expected);
  bool read_slots(cursor& input);
  bool read_record(cursor& input, uint8_t tag);
  detail::slot read_new_words(cursor& input, uint8_t tag);
  byte_buffer finished_page(uint32_t stamp_mask) const;

  std::optional<uint32_t> last_sequence_;  // of the last packed frame, while in step
  uint32_t capacity_ = 0;
  detail::packing_memory memory_{};
  std::vector<detail::packing_site> sites_;
  std::vector<detail::slot> slots_;  // of the page under way
  bool in_page_ = false;
};

}  // namespace flatring::host
