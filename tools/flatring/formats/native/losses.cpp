// SPDX-License-Identifier: MIT
#include "formats/native/losses.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "formats/native/records.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

uint64_t& count_in(const piece_losses& item, status reason) {
  return item.share->counts.at(static_cast<size_t>(reason));
}

// Takes up to `wanted` from `from`, and lowers both.
uint64_t take_from(uint64_t& from, uint64_t& wanted) {
  const uint64_t taken = std::min(from, wanted);
  from -= taken;
  wanted -= taken;
  return taken;
}

void state_ring_sizes(const detail::image_header& header, trace_health& health) {
  const detail::image_layout& layout = header.layout;
  health.event_ring_bytes = header.events.bytes;
  health.tensor_ring_bytes = layout.pages_at - layout.tensors_at;
  const uint64_t excess = header.losses.excess_slots();
  if (excess == 0 || layout.page_bytes < detail::min_page_bytes) return;
  const uint64_t page_slots =
      (layout.page_bytes - sizeof(detail::page_header)) / detail::slot_bytes;
  health.needed_ring_bytes =
      header.events.bytes + (excess + page_slots - 1) / page_slots * layout.page_bytes;
}

// Gives each piece what the device counted since the piece before, and as lost in transit the
// events that some missing piece consumed. The device's counts go on from piece to piece until a
// dump is consumed. Returns how many of the events that were refused while frozen have a number,
// which they get only when recording resumes.
uint64_t take_new_counts(std::span<const piece_losses> pieces) {
  detail::loss_counts known{};
  uint64_t numbered = 0;
  uint64_t numbered_since_reset = 0;
  int64_t end = pieces.front().piece.unread;
  int64_t unread = end;
  bool ends_with_dump = false;
  for (const piece_losses& item : pieces) {
    const tracer_piece& piece = *item.piece.content;
    const detail::image_header& header = piece.header;
    const bool counts_fell =
        piece.has_header && item.piece.unread > unread &&
        !std::ranges::equal(header.losses.by_status, known.by_status, std::greater_equal{});
    if (item.piece.unread >= end && (ends_with_dump || counts_fell)) {
      known = {};
      numbered += std::exchange(numbered_since_reset, 0);
      ends_with_dump = false;
    }
    for (size_t reason = 1; reason < detail::status_count; ++reason) {
      const uint32_t count = std::max(header.losses.by_status[reason], known.by_status[reason]);
      item.share->counts[reason] = count - std::exchange(known.by_status[reason], count);
    }
    numbered_since_reset =
        std::max<uint64_t>(numbered_since_reset, header.frozen != 0 ? header.frozen_in_gaps
                                                                    : refused_while_frozen(header));
    if (item.piece.unread > end) {
      item.share->lost_in_transit =
          std::min(item.in_gaps, static_cast<uint64_t>(item.piece.unread - end));
    }
    if (item.piece.end > end) ends_with_dump = false;
    if (item.piece.end >= end && piece.format == trace_format::etdump) ends_with_dump = true;
    end = std::max(end, item.piece.end);
    unread = std::max(unread, item.piece.unread);
    state_ring_sizes(header, *item.share);
  }
  return numbered + numbered_since_reset;
}

uint64_t explained_in(const piece_losses& item) {
  return count_in(item, status::ring_full) + count_in(item, status::overwritten) +
         item.share->lost_in_transit;
}

// What one piece counts as overwritten, an earlier image may still hold.
void take_back(std::span<const piece_losses> pieces, uint64_t excess) {
  for (const piece_losses& item : pieces) {
    uint64_t own =
        std::min(excess, explained_in(item) - std::min(explained_in(item), item.in_gaps));
    excess -= take_from(count_in(item, status::overwritten), own);
  }
  for (const piece_losses& item : pieces) take_from(count_in(item, status::overwritten), excess);
  for (const piece_losses& item : pieces) take_from(item.share->lost_in_transit, excess);
  for (const piece_losses& item : pieces) take_from(count_in(item, status::ring_full), excess);
}

}  // namespace

void share_out_losses(std::span<const piece_losses> pieces, bool all_arrived) {
  const uint64_t stated_frozen = take_new_counts(pieces);
  uint64_t in_gaps = 0;
  uint64_t never_stored = 0;
  uint64_t explained = 0;
  uint64_t dropped = 0;
  uint64_t frozen = 0;
  for (const piece_losses& item : pieces) {
    in_gaps += item.in_gaps;
    never_stored += item.never_stored;
    explained += explained_in(item);
    dropped += count_in(item, status::ring_full);
    frozen += count_in(item, status::frozen);
  }
  // A header may have been copied just before recording resumed.
  const uint64_t seen_frozen = std::min(frozen, never_stored - std::min(never_stored, dropped));
  explained += std::max(stated_frozen, seen_frozen);
  if (explained > in_gaps && pieces.size() > 1) take_back(pieces, explained - in_gaps);

  uint64_t unexplained = in_gaps - std::min(in_gaps, explained);
  for (const piece_losses& item : pieces) {
    uint64_t own = item.in_gaps - std::min(item.in_gaps, explained_in(item));
    const tracer_piece& piece = *item.piece.content;
    const bool overwrites = (piece.header.layout.flags & detail::image_layout::overwrites) != 0;
    uint64_t& cause = all_arrived && piece.frames && piece.has_header
                          ? count_in(item, overwrites ? status::overwritten : status::ring_full)
                          : item.share->lost_in_transit;
    cause += take_from(own, unexplained);
  }
  for (const piece_losses& item : pieces) {
    const bool overflowed =
        count_in(item, status::ring_full) + count_in(item, status::overwritten) != 0;
    if (!overflowed && pieces.size() > 1) item.share->needed_ring_bytes = 0;
  }
}

damage frames_missing_before(const frame_run& run, uint64_t expected) {
  const std::string missing = counted(run.first - expected, "frame");
  return {
      run.before.offset, run.before.size,
      expected == 0 ? "the capture lacks the first " + missing : missing + " damaged or missing"};
}

void warn_of_stream_end(bool has_status, bool closed, trace_health& health) {
  if (!has_status) {
    health.warnings.emplace_back(
        "The capture has none of the frames that repeat the clock rate and the device's counts; "
        "listen for longer, or lower stream_repeat_frames.");
  } else if (!closed) {
    health.warnings.emplace_back(
        "The stream does not end with a flush(), so the device's last events and counts may be "
        "missing.");
  }
}

}  // namespace flatring::host
