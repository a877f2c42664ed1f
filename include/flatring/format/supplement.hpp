// SPDX-License-Identifier: MIT
//
// The supplement: what an ETDump has no field for, as a byte vector in its root table. It is a
// row of word-aligned entries. See docs/reference/formats.md.
#pragma once

#include "../detail/memory.hpp"

namespace flatring::detail {

// The number of the root table's field that holds the supplement.
inline constexpr unsigned supplement_field = 30;

// The first word: "fr", then a version that only an incompatible change raises.
inline constexpr uint32_t supplement_magic = 0x7266;
inline constexpr uint32_t supplement_version = 2;

// The low byte of an entry's first word. The rest of that word counts the words that follow.
enum class supplement_tag : uint8_t {
  padding = 0,
  name = 1,      // a reference, then a FlatBuffers string, to which tables may point
  stand_in = 2,  // the next event of the tables only stands in for something here: skip it

  checksum = 3,  // an offset into the debug buffer, a size, and the checksum of those bytes
  trailer = 4,   // the last entry, since version 2: trailer_start, then the dump's checksum

  // From the device: its memory, less the spans that the tables hold in full.
  extent = 16,        // the number of the first event, and the number after the last
  losses = 17,        // loss_counts
  header = 18,        // an image_header
  ledger_entry = 19,  // an open span, a clock change or a sync mark
  catalog = 20,       // names and descriptions
  tensor = 21,        // a tensor_descriptor, whose bytes come next in the debug buffer
  page = 22,          // a page_header; the next three entries give the page's records
  records = 23,       // whole records
  short_spans = 24,   // a count: so many one-slot spans are the next events of the tables
  long_span = 25,     // the head of a record, which is the next event of the tables
  statistics = 26,    // a statistics_report
  longest_run = 27,   // a kept_run_part, then the whole run
  // The catalog, since version 2. The head of each copied name has given way to its length, so that
  // the name is a FlatBuffers string. Only such a head has a high half of 0.
  linked_catalog = 28,

  // From the host: its model of the trace.
  description = 32,  // begins a trace: its clock, system, health and runs
  event = 33,        // an event in full
  table_spans = 34,  // a run and a count: so many of its spans are in the tables
};

// The reference of a `name` entry that only the tables use.
inline constexpr uint32_t unreferenced = 0xFFFFFFFE;

// The content of a `checksum` entry.
struct FLATRING_DETAIL_MAY_ALIAS checksum_entry {
  uint32_t offset;  // into the debug buffer
  uint32_t size;
  uint32_t checksum;
};

inline constexpr uint32_t max_supplement_entry_words = (uint32_t{1} << 24) - 1;

// FNV-1a. It ties a dump to its own debug buffer, which has no header.
constexpr uint32_t debug_buffer_checksum(const uint8_t* bytes, size_t size) noexcept {
  uint32_t sum = 2166136261U;
  for (const uint8_t* const end = bytes + size; bytes != end; ++bytes)
    sum = (sum ^ *bytes) * 16777619U;
  return sum;
}

constexpr uint32_t supplement_head(supplement_tag tag, size_t words) noexcept {
  return static_cast<uint8_t>(tag) | static_cast<uint32_t>(words) << 8;
}

// A dump ends with these words, and then the checksum of all its words before that last one. So a
// reader finds the checksum without following any offset that may be damaged.
inline constexpr uint32_t trailer_start[3] = {supplement_head(supplement_tag::trailer, 3),
                                              0x63656863, 0x6D75736B};  // "checksum"

}  // namespace flatring::detail
