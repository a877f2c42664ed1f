// SPDX-License-Identifier: MIT
//
// Reads an ETDump that flatring wrote. Its supplement lists every event, and takes from the tables
// only the spans that they hold in full.
#pragma once

#include <flatring/format/supplement.hpp>
#include <vector>

#include "formats/etdump/input.hpp"

namespace flatring::host {

// The events of the tables, in order.
class table_source {
 public:
  virtual ~table_source() = default;
  virtual void skip() = 0;
  virtual table_span next_span() = 0;
};

struct supplement_entry {
  detail::supplement_tag tag;
  byte_view content;

  // Refuses the dump if the entry is too short.
  template <class T>
  T at(size_t offset) const {
    if (offset + sizeof(T) > content.size()) refuse_damaged("an entry of its supplement is cut");
    return load<T>(content, offset);
  }
};

// Takes the first entry off `entries`. Refuses the dump if there is no whole one.
supplement_entry take_entry(byte_view& entries);

// The text of a `name` entry.
std::string_view name_text(const supplement_entry& entry);

bool is_known_supplement(byte_view supplement);

// True for a supplement of a version that always ends with the dump's checksum.
bool promises_trailer(byte_view supplement);

etdump_content read_supplement(byte_view supplement, table_source& tables, etdump_input& input);

tracer_piece read_device_entries(byte_view entries, table_source& tables, etdump_input& input);

}  // namespace flatring::host
