// SPDX-License-Identifier: MIT
//
// Finds every trace in the bytes of one file, by content, and hands each to its reader.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "capture/dump.hpp"
#include "support/bytes.hpp"
#include "trace/trace.hpp"

namespace flatring::host {

struct search_options {
  std::optional<byte_view> tensors;         // for every ETDump
  std::optional<byte_view> tensors_beside;  // or else, for the one that the file starts with
  uint64_t implied_limit = max_implied_bytes;
};

struct finding {
  std::string description;  // what it is and where, to choose by
  trace content;
  bool may_be_stale = false;  // shares a memory image with another trace
};

struct search_result {
  std::vector<finding> findings;   // at least one
  std::vector<damage> unreadable;  // began like a trace
};

// Throws an error with the cause where nothing can be read.
search_result search_capture(byte_view file, const search_options& options);

}  // namespace flatring::host
