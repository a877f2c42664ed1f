// SPDX-License-Identifier: MIT
//
// The supplement: what an ETDump has no field for, as a byte vector in its root table. It is a
// row of word-aligned entries. See docs/etdump.md.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace flatring::detail {

inline constexpr unsigned supplement_slot = 30;

// The first word: "fr", then a version that only an incompatible change raises.
inline constexpr uint32_t supplement_magic = 0x7266;
inline constexpr uint32_t supplement_version = 1;

// The low byte of an entry's first word. The rest of that word counts the words that follow.
enum class supplement_tag : uint8_t {
  padding = 0,
  name = 1,      // a reference, then a FlatBuffers string, to which tables may point
  stand_in = 2,  // the next event of the tables only stands in for something here: skip it

  // From the device: its memory, less the spans that the tables hold in full.
  counts = 16,       // the numbers of the first event and after the last, then loss_counts
  header = 17,       // an image_header
  table_entry = 18,  // an open span, a clock change or a sync mark
  catalog = 19,      // names and descriptions
  page = 20,         // a page_header; the page's records follow as `record` and `spans` entries
  record = 21,       // one record
  spans = 22,        // a head (0 for short spans) and a count: so many records are in the tables
  tensor = 23,       // a ring_position, then the offset of those bytes in the debug buffer

  // From the host: its model of the trace.
  description = 32,  // begins a trace: its clock, system, health and runs
  event = 33,        // an event in full
  table_spans = 34,  // a run and a count: so many of its spans are in the tables
};

inline constexpr uint32_t max_supplement_entry_words = (uint32_t{1} << 24) - 1;

constexpr uint32_t supplement_head(supplement_tag tag, size_t words) noexcept {
  return static_cast<uint8_t>(tag) | static_cast<uint32_t>(words) << 8;
}

}  // namespace flatring::detail
