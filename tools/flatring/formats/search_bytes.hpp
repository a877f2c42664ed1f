// SPDX-License-Identifier: MIT
//
// Finds the ETDumps, rings and streams in one stretch of binary data.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "formats/search.hpp"

namespace flatring::host {

// Bytes to search: the file itself, or a dump that its text spells out.
struct haystack {
  byte_view bytes;
  const dump* decoded = nullptr;
  std::span<const std::string> warnings = {};

  std::span<const byte_range> holes() const {
    return decoded != nullptr ? std::span(decoded->holes) : std::span<const byte_range>();
  }

  // Such as ", in base64 from line 3". Empty for the start of the file.
  std::string place(uint64_t offset) const;
};

// Appends to `all`. Throws only where there are too many.
void search_bytes(const haystack& input, const search_options& options, std::vector<finding>& all);

}  // namespace flatring::host
