// SPDX-License-Identifier: MIT
//
// Bytes that are being searched for traces, and what the readers of the formats have found in them.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <string_view>
#include "formats/native/record_names.hpp"
#include "formats/text/dump.hpp"
#include "model/trace.hpp"
#include "support/observer.hpp"

namespace flatring::host {

struct search_options {
  std::optional<byte_view> tensors;         // for every ETDump
  std::optional<byte_view> tensors_beside;  // or else, for the one that the file starts with
  const literal_source* firmware = nullptr;
  uint64_t implied_limit = max_implied_bytes;
  std::filesystem::path on_disk;  // of a regular file, for a library that opens it itself
  observer* watcher = &nobody;
};

// Something in a file that began like a trace. --pick chooses among these.
struct piece {
  std::string description;  // what it is and where, to choose by
  byte_range range;         // in the file, or in the bytes that its text spells out
  std::unique_ptr<trace> content;
  std::string problem;          // why it has no content
  bool other_build = false;     // the problem is only that it is not from `firmware`
  bool joins_previous = false;  // the two were exported together
  bool may_be_stale = false;    // it shares a memory image with another trace
};

class haystack {
 public:
  // `searched` is a file, or else the bytes of `from_text`.
  haystack(byte_view searched, const search_options& wanted, const dump* from_text = nullptr)
      : bytes(searched), options(wanted), decoded(from_text) {}

  // Adds a piece with what `read` returns, or with its error.
  piece& attempt(const std::string& kind, byte_range range, const std::function<trace()>& read);

  // Call it before reading a range. Look-alikes may overlap, and reading them all would take
  // quadratic time, so it throws once too much has been read.
  void spend_patience(byte_range range);

  // A console puts text between its dumps. Memory has zeros there.
  bool has_zeros(uint64_t start, uint64_t end) const;

  bool is_other_build(byte_view build_id) const;
  uint64_t present_size(byte_range range) const;
  std::span<const byte_range> holes() const;

  // In the order of the bytes, and then those that were spelled out as text.
  std::vector<piece> take_pieces();

  const byte_view bytes;
  const search_options& options;
  const dump* const decoded;

  std::vector<piece> pieces;
  std::vector<piece> spelled_pieces;
  std::vector<byte_range> unclaimed{{0, bytes.size()}};  // empty ends the search
  std::string why_empty;                                 // where a reader can tell
  bool in_memory = false;                                // the bytes are a copy of memory
  size_t rivals = 0;                                     // traces that may then be stale

 private:
  uint64_t patience_ = 8 * uint64_t{bytes.size()};
};

inline constexpr size_t max_pieces = 100'000;
[[noreturn]] void refuse_too_many_pieces();

// Returns at least one trace, named after the file. Where the file holds several and `pick` is
// empty, it lists them to the observer, and throws if some of them may be stale.
std::vector<trace> pick_traces(std::vector<piece> pieces, const std::string& file,
                               std::string_view pick, observer& watcher);

}  // namespace flatring::host
