// SPDX-License-Identifier: MIT
//
// Finds every trace in the bytes of one file, by content, and hands each to its reader.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "formats/native/record_names.hpp"
#include "formats/text/dump.hpp"
#include "model/trace.hpp"
#include "support/bytes.hpp"

namespace flatring::host {

struct search_options {
  std::optional<byte_view> tensors;         // for every ETDump
  std::optional<byte_view> tensors_beside;  // or else, for the one that the file starts with
  const literal_source* firmware = nullptr;
  uint64_t implied_limit = max_implied_bytes;
};

// Something that began like a trace.
struct finding {
  std::string description;  // what it is and where, to choose by
  byte_range range;         // in the file, or in the bytes that its text spells out
  std::unique_ptr<trace> content;
  std::string problem;          // why it has no content
  bool other_build = false;     // the problem is only that it is not from `firmware`
  bool joins_previous = false;  // the two were exported together
  bool may_be_stale = false;    // it shares a memory image with another trace
};

// At least one finding, in the file's order. Throws an error with the cause where there is none.
std::vector<finding> search_capture(byte_view file, const search_options& options);

}  // namespace flatring::host
