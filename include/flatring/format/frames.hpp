// SPDX-License-Identifier: MIT
//
// The frames of a stream, and the lines of the text form. See docs/reference/formats.md.
//
// A frame is a header, a payload, and the CRC-32 of both.
#pragma once

#include "image.hpp"

namespace flatring::detail {

// No UTF-8 text holds the first byte.
inline constexpr uint8_t frame_marker[3] = {0xFA, 'f', 'r'};

// Raised only by a change that an older reader would misread. The marker, the length and the CRC
// stay where they are, so that such a reader can tell a newer frame from noise.
inline constexpr uint8_t frame_version = 2;

inline constexpr uint32_t max_frame_payload = 1040;
inline constexpr uint32_t frame_crc_bytes = 4;

// A reader skips the types that it does not know.
enum class frame_type : uint8_t {
  // An image_header without its magic and check. `unread_event` is the number of the stream's
  // first event, and `next.first_event` that of the first event still to be sent.
  status = 1,
  closing = 2,   // the same, as the end of a flush
  page = 3,      // a page_header and its records
  literals = 4,  // catalog entries of kind `literal`
  catalog = 5,   // a word with their offset in the catalog, then whole entries
  ledger = 6,    // a word that is 0 where the ledger begins, then the entries that are in use
  tensors = 7,   // a ring_position, then the tensor ring's bytes from there on
  // Pages as the items of packing.hpp. First comes a number: how many frames back the last packed
  // one is. 0 resets all predictions, and the number of sites that are remembered follows.
  packed = 8,
  statistics = 9,    // a statistics_report
  longest_run = 10,  // a kept_run_part, then that part
};

struct FLATRING_DETAIL_MAY_ALIAS frame_header {
  // All that a page needs to decode without a status frame.
  static constexpr uint8_t stamps_count_down = 1;
  static constexpr uint8_t wide_pointers = 2;

  uint8_t marker[3];
  uint8_t version;
  frame_type type;
  uint8_t flags;
  uint16_t payload_bytes;
  uint32_t stream;    // tells tracers and boots apart
  uint32_t sequence;  // from 0
};
static_assert(sizeof(frame_header) == 16);

// A line is marker, kind, dump id, line number, offset, base64 and CRC-32, with colons between.
inline constexpr char line_marker[] = "@FR1";
inline constexpr char base64_digits[] =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
inline constexpr uint32_t line_data_bytes = 48;

// The last line of each group holds the XOR of the others' data, which restores any one of them.
inline constexpr uint32_t lines_per_group = 16;

enum class line_kind : char {
  data = 'd',
  parity = 'p',  // its offset is that of the next data
  end = 'e',     // the parity of the last group; its offset is the dump's length
};

}  // namespace flatring::detail
