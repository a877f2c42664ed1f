// SPDX-License-Identifier: MIT
//
// One line of a listing: a log prefix, an address, bytes or words, a text column. Only the bytes
// or words must be there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "support/bytes.hpp"

namespace flatring::host {

// What follows the address. Rows of different layouts never join.
enum class row_layout : uint8_t {
  no_address,  // Zephyr, ESP-IDF, xxd -p
  space,       // hexdump, od
  colon,       // xxd
  debugger,    // the address has 0x, or '=' follows it: gdb, OpenOCD, J-Link, ESP-IDF
  record,      // Intel HEX, S-records
};

// Whether a group of digits is a little-endian number or bytes in memory order.
enum class group_order : uint8_t { unknown, number, memory };

struct row {
  row_layout layout = row_layout::no_address;
  std::string_view prefix;
  uint64_t address = 0;  // its digits read as hex; only the listing shows if they are octal
  size_t group_bytes = 1;
  size_t groups = 0;
  group_order order = group_order::unknown;  // where unknown, `bytes` are read as numbers
  bool has_text = false;
  byte_buffer bytes;
};

// False for a line that is no row. Reuses the memory of `found`.
bool parse_row(std::string_view line, row& found);

// From numbers to memory order. The last group may be short.
void reverse_groups(std::span<uint8_t> bytes, size_t group_bytes);

// Reads Intel HEX and S-records. A record with a wrong checksum is no row.
class record_parser {
 public:
  bool parse(std::string_view line, row& found);

 private:
  uint64_t base_ = 0;  // from Intel's extended address records
};

}  // namespace flatring::host
