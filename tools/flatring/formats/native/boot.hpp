// SPDX-License-Identifier: MIT
//
// The pieces that one tracer gave in one boot, and the test of whether another piece is one more.
//
// Nothing in a capture names its boot. But within a boot, the numbers of events, pages and runs
// and the time only rise, the names only grow, and a page never changes once it is written.
#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "formats/native/tracer_piece.hpp"

namespace flatring::host {

// Where a page stands in its boot. Event numbers go on past 2^32 here.
struct page_place {
  int64_t event = 0;
  uint64_t time = 0;
  uint16_t sequence = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): the comparison with 0 is the compiler's own
  auto operator<=>(const page_place&) const = default;
};

struct placed_piece {
  tracer_piece* content = nullptr;
  int64_t unread = 0;    // the events before this one had been consumed
  int64_t start = 0;     // of its first page
  int64_t end = 0;       // after its last event, or after the last that it knows to be lost
  bool assumed = false;  // nothing but rising numbers ties it to the boot
};

struct placed_page {
  page_place place;
  const stored_page* content = nullptr;
  tracer_piece* piece = nullptr;
};

// How sure it is that a piece belongs to a boot.
enum class kinship : uint8_t {
  none,
  assumed,  // an image whose ring has turned past all that came before
  stated,   // it says that earlier events were consumed, and some of those are missing
  proven,   // it repeats a page of the boot, or has the very next one
};

// The pieces must outlive it.
class boot {
 public:
  explicit boot(tracer_piece& first);

  // For a piece of the same tracer. Linear in the piece's size, but for a logarithm.
  kinship kinship_of(tracer_piece& piece);
  void add(tracer_piece& piece, kinship how);

  // In the order of add().
  const std::vector<placed_piece>& pieces() const { return pieces_; }

  // Each page once, in order, from the piece that holds the most of it.
  std::vector<placed_page> pages() const;

  const record_names& names() const {
    return pieces_.size() == 1 ? pieces_.front().content->names : names_;
  }

 private:
  struct page_fit {
    bool possible = true;
    bool repeats = false;
    bool adjoins = false;
    bool goes_further = false;
  };

  void index();
  bool shares_its_past(const tracer_piece& piece) const;
  page_fit fit_of(std::span<const placed_page> pages) const;
  kinship kinship_without_pages(const placed_piece& piece) const;
  bool is_restart(const placed_piece& piece, bool goes_further) const;

  std::vector<placed_piece> pieces_;
  int64_t end_ = 0;
  int64_t consumed_ = 0;    // no later piece can begin before this
  bool end_sent_ = false;   // the events up to end_ came in a dump or a stream
  bool has_taken_ = false;  // some of its events were consumed

  // Most boots have one piece, so these are filled only when there is another to compare.
  size_t indexed_ = 0;
  std::map<page_place, placed_page> pages_;
  record_names names_;
  std::map<std::pair<detail::record_kind, uint32_t>, uint64_t> ledger_times_;  // by number
  std::map<uint32_t, uint32_t> last_frames_;                                   // by stream
};

// Sorts the pieces of any tracers into boots. Within a file they are in the order in which the
// device sent them; the files may come in any order.
std::vector<boot> sort_into_boots(std::span<tracer_piece* const> pieces);

// Decodes a boot. It uses up the pieces' tensors. Throws as read_piece() does.
trace read_boot(const boot& joined, const literal_source* firmware);

}  // namespace flatring::host
