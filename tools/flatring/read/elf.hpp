// SPDX-License-Identifier: MIT
//
// What a firmware's ELF file says: its build id, and the constants at its addresses.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "support/bytes.hpp"

namespace flatring::host {

class elf_file {
 public:
  // Reads a linked, little-endian file of 32 or 64 bits, or throws. The bytes must outlive this.
  explicit elf_file(byte_view file);

  // The GNU build id. Empty where the file has none.
  byte_view build_id() const { return build_id_; }

  // The text that starts at an address of the program, if the file has it up to its zero byte.
  std::optional<std::string_view> text_at(uint64_t address) const;

 private:
  struct region {
    uint64_t address = 0;
    byte_view bytes;
  };

  std::vector<region> regions_;  // by address
  byte_view build_id_;
};

}  // namespace flatring::host
