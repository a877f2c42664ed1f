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
#include <utility>
#include <variant>
#include <vector>

#include <string_view>
#include "formats/native/record_names.hpp"
#include "formats/native/tracer_piece.hpp"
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
  // One of these, unless it is unreadable: a finished trace, or a tracer's own records.
  std::unique_ptr<trace> content;
  std::unique_ptr<tracer_piece> records;
  std::string problem;          // why it is unreadable
  bool other_build = false;     // the problem is only that it is not from `firmware`
  bool joins_previous = false;  // the two were exported together
  bool may_be_stale = false;    // it shares a memory image with another trace
  uint64_t attached_bytes = 0;  // those just after its range, which hold its tensors

  bool readable() const { return content != nullptr || records != nullptr; }
  trace_health& health() const { return content != nullptr ? content->health : records->health; }
};

class haystack {
 public:
  // The file must outlive the pieces, which point into it.
  haystack(byte_view file, const search_options& wanted) : bytes(file), options(wanted) {}
  haystack(std::shared_ptr<const dump> from_text, const search_options& wanted)
      : bytes(from_text->bytes), options(wanted), decoded(std::move(from_text)) {}

  // Adds a piece with what `read` returns, or with its error.
  using finding = std::variant<trace, tracer_piece>;
  piece& attempt(const std::string& kind, byte_range range, const std::function<finding()>& read);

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
  const std::shared_ptr<const dump> decoded;  // null for a file

  std::vector<piece> pieces;
  std::vector<piece> spelled_pieces;
  std::vector<byte_range> unclaimed{{0, bytes.size()}};  // empty ends the search
  std::vector<byte_range> passed_over;                   // of a format, but no piece
  std::string why_empty;                                 // where a reader can tell
  bool in_memory = false;                                // the bytes are a copy of memory
  size_t rivals = 0;                                     // traces that may then be stale

 private:
  bool were_sent_one_by_one() const;

  uint64_t patience_ = 8 * uint64_t{bytes.size()};
};

class boot;

inline constexpr size_t max_pieces = 100'000;
[[noreturn]] void refuse_too_many_pieces();

// The numbers that --pick gives, in order; none for all. Throws unless each is from 1 to `pieces`,
// which is SIZE_MAX where that is not known yet.
std::vector<size_t> picked_numbers(std::string_view pick, size_t pieces);

// The pieces that are picked from a command's files, and the traces that they make.
class piece_picker {
 public:
  // Takes at least one piece, or throws. Where the file holds several traces and `pick` is empty,
  // it lists its pieces to the observer, and throws if some of them may be stale.
  void add_file(std::vector<piece> pieces, const std::string& file, std::string_view pick,
                observer& watcher);

  // Pieces that were exported together count as one.
  size_t etdumps() const { return etdumps_; }

  // One trace for each boot of each tracer, or without `join` for each piece, in the order of their
  // first pieces.
  std::vector<trace> take_traces(const literal_source* firmware, bool join);

 private:
  struct file_facts {
    std::string name;
    size_t pieces = 0;
  };

  std::string name_of(const boot& joined) const;

  std::vector<file_facts> files_;
  std::vector<piece> picked_;
  size_t etdumps_ = 0;
};

}  // namespace flatring::host
