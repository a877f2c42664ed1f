// SPDX-License-Identifier: MIT
//
// Puts rows with addresses together. It waits for all of them, since one row cannot show whether
// its address is octal or which way round its groups are.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "formats/text/row.hpp"
#include "formats/text/scan.hpp"

namespace flatring::host {

// The rows of one layout. They may make several dumps.
class listing {
 public:
  void add(const row& item, uint64_t line);

  // A line of `*`: the last row repeats up to the next address.
  void repeat_last_row();

  // A line with only an address, as hexdump and od end with.
  void end_at(uint64_t address, uint64_t line);

  void finish(row_layout layout, dump_list& results);

 private:
  struct stored_row {
    uint64_t address;
    uint64_t offset;  // into bytes_
    uint32_t size;
    uint32_t line;
    uint8_t group_bytes;
    group_order order;
    bool repeats;
  };

  bool settle_group_order();
  void reverse_row(const stored_row& item);
  void assemble(row_layout layout, dump_list& results) const;
  std::optional<uint64_t> address_radix() const;

  std::deque<stored_row> rows_;
  byte_buffer bytes_;
};

}  // namespace flatring::host
