// SPDX-License-Identifier: MIT
//
// Takes the pages of a boot's pieces through one record_reader, in the order of their events.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "formats/native/boot.hpp"
#include "formats/native/losses.hpp"
#include "formats/native/records.hpp"
#include "model/verdict.hpp"
#include "platform/memory.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

std::vector<placed_piece> in_order_of_events(std::vector<placed_piece> pieces) {
  std::ranges::stable_sort(
      pieces, {}, [](const placed_piece& piece) { return std::pair(piece.start, piece.end); });
  return pieces;
}

class boot_reader {
 public:
  boot_reader(const boot& joined, const literal_source* firmware)
      : pieces_(in_order_of_events(joined.pieces())),
        pages_(joined.pages()),
        names_(joined.names()),
        last_(*std::ranges::max_element(pieces_.rbegin(), pieces_.rend(), {}, &placed_piece::end)),
        reader_(result_, overall_header(),
                {joined.names(), firmware, std::bind_front(&boot_reader::find_tensor, this)}) {}

  trace read() && {
    result_.format = last_.content->format;
    size_t slots = last_.content->tables.size() / detail::ledger_entry_bytes;
    for (const placed_page& page : pages_) slots += page.content->bytes.size() / detail::slot_bytes;
    reserve_large(result_.events, slots);
    // Clock changes and sync marks hold for ever. A span that was open earlier may have ended.
    for (const placed_piece& piece : pieces_) reader_.add_tables(piece.content->tables);
    reader_.add_tables(byte_view(last_.content->tables).subspan(last_.content->final_tables));

    stored_statistics statistics;
    for (const placed_piece& piece : pieces_) statistics.add_later(piece.content->statistics);
    statistics.add_later(last_.content->statistics);
    const name_source name_of = std::bind_front(&record_reader::name, &reader_);
    statistics.for_each_name(name_of);

    shares_.resize(pieces_.size());
    losses_.resize(pieces_.size());
    for (current_ = 0; current_ < pieces_.size(); ++current_) read_piece();
    share_out_losses(losses_, note_missing_frames());
    for (size_t index = 0; index < pieces_.size(); ++index) add_share(index);
    warn_of_what_is_unknown();
    statistics.add_events(result_, 0, reader_.next_event());
    statistics.finish(result_, reader_.next_event(), overall_header().layout, names_, name_of);
    if (pieces_.size() > 1) result_.pieces = std::move(shares_);
    return std::move(result_);
  }

 private:
  detail::image_header overall_header() const {
    detail::image_header header = last_.content->header;
    for (const placed_piece& piece : pieces_) {
      if (!last_.content->has_header && piece.content->has_header) header = piece.content->header;
    }
    header.unread_event = pieces_.front().content->header.unread_event;
    // The reader warns of refused names only where no count explains them.
    for (const placed_piece& piece : pieces_) {
      uint32_t& refused = header.losses[status::name_table_full];
      refused = std::max(refused, piece.content->header.losses[status::name_table_full]);
    }
    return header;
  }

  // A stream may send a tensor's bytes and leave its record to the next dump, and an image may
  // hold bytes that were overwritten before its page was full.
  tensor_lookup find_tensor(const detail::tensor_descriptor& tensor) {
    constexpr size_t reach = 4;
    tensor_lookup found = page_owner_->tensors(tensor, page_owner_->health);
    const size_t end = std::min(current_ + reach + 1, pieces_.size());
    for (size_t index = current_ - std::min(current_, reach); index < end; ++index) {
      if (std::holds_alternative<byte_view>(found)) break;
      tracer_piece& other = *pieces_[index].content;
      if (&other == page_owner_ || (tensor.flags & detail::tensor_descriptor::stored) == 0)
        continue;
      trace_health unused;
      const tensor_lookup there = other.tensors(tensor, unused);
      if (std::holds_alternative<byte_view>(there)) found = there;
    }
    const auto* absence = std::get_if<tensor_contents>(&found);
    if (absence != nullptr && *absence == tensor_contents::unavailable) {
      ++absent_tensors_[page_owner_->tensor_advice];
    }
    return found;
  }

  // Reads the pages that no earlier piece reaches.
  void read_piece() {
    const placed_piece& piece = pieces_[current_];
    const bool is_last = current_ + 1 == pieces_.size();
    trace_piece& share = shares_[current_];
    share.source = piece.content->source;
    if (current_ != 0) {
      // The page that the piece before ended in may have come whole from this one.
      const size_t before = shares_[current_ - 1].position;
      const auto ahead = static_cast<size_t>(std::max<int64_t>(read_until_ - end_, 0));
      share.position = result_.events.size() - std::min(ahead, result_.events.size() - before);
    }
    end_ = current_ == 0 ? piece.end : std::max(end_, piece.end);
    const size_t gaps = result_.health.gaps.size();
    const uint64_t never_stored = reader_.never_stored();
    for (; next_page_ != pages_.size(); ++next_page_) {
      const placed_page& page = pages_[next_page_];
      if (!is_last && page.piece != piece.content && page.place.event >= end_) break;
      page_owner_ = page.piece;
      reader_.add_page(page.content->bytes, page.content->offset);
      read_until_ = page.place.event + (reader_.next_event() - page.content->header().first_event);
    }
    if (piece.end == end_) reader_.end_piece(piece.content->header);
    if (is_last) reader_.finish(last_.content->end_event);

    trace_health& health = result_.health;
    share.health.gaps.assign(health.gaps.begin() + static_cast<ptrdiff_t>(gaps), health.gaps.end());
    share.health.damaged = std::exchange(health.damaged, {});
    piece_losses& losses = losses_[current_];
    losses = {piece, 0, reader_.never_stored() - never_stored, &share.health};
    for (const gap& hole : share.health.gaps) losses.in_gaps += hole.events;
  }

  // Lists the frames that no piece holds. Returns true if there are none.
  bool note_missing_frames() {
    std::map<uint32_t, std::vector<std::pair<frame_run, size_t>>> streams;
    for (size_t index = 0; index < pieces_.size(); ++index) {
      const std::optional<frame_numbers>& frames = pieces_[index].content->frames;
      if (!frames) continue;
      for (const frame_run& run : frames->runs) streams[frames->stream].emplace_back(run, index);
    }
    bool all_arrived = true;
    for (auto& [stream, runs] : streams) {
      std::ranges::stable_sort(runs, {}, [](const auto& entry) { return entry.first.first; });
      uint64_t next = 0;
      for (const auto& [run, index] : runs) {
        if (run.first > next) {
          all_arrived = false;
          shares_[index].health.damaged.push_back(frames_missing_before(run, next));
        }
        next = std::max(next, uint64_t{run.last} + 1);
      }
    }
    return all_arrived;
  }

  void add_share(size_t index) {
    const trace_health& seen = pieces_[index].content->health;
    trace_health& share = shares_[index].health;
    trace_health& health = result_.health;
    // Offsets and lines count within a piece, so the trace's sentences say within which.
    const std::string where = pieces_.size() == 1 ? "" : fmt::format("{}: ", shares_[index].source);
    share.damaged.insert(share.damaged.end(), seen.damaged.begin(), seen.damaged.end());
    std::ranges::stable_sort(share.damaged, {}, &damage::offset);
    for (const damage& item : share.damaged) {
      health.damaged.push_back({item.offset, item.size, where + item.cause});
    }
    for (const std::string& sentence : seen.warnings) health.warnings.push_back(where + sentence);
    for (const doubt& item : seen.doubts) add_doubt(health, item);
    share.checked = seen.checked;
    health.checked = seen.checked && (index == 0 || health.checked);
    for (size_t reason = 0; reason < share.counts.size(); ++reason) {
      health.counts[reason] += share.counts[reason];
    }
    health.lost_in_transit += share.lost_in_transit;
    health.event_ring_bytes = std::max(health.event_ring_bytes, share.event_ring_bytes);
    health.tensor_ring_bytes = std::max(health.tensor_ring_bytes, share.tensor_ring_bytes);
    health.needed_ring_bytes = std::max(health.needed_ring_bytes, share.needed_ring_bytes);
  }

  void warn_of_what_is_unknown() {
    std::vector<std::string>& warnings = result_.health.warnings;
    for (const auto& [advice, count] : absent_tensors_) {
      if (advice.empty()) continue;
      warnings.push_back(fmt::format("No bytes for {}: {}.", counted(count, "tensor"), advice));
    }
    const auto assumed = std::ranges::find_if(pieces_, &placed_piece::assumed);
    if (assumed != pieces_.end()) {
      warnings.push_back(fmt::format(
          "{} shares no event with the image before it, and was joined because its numbers and "
          "times are later. If the device was reset between them, add --no-join.",
          assumed->content->source));
    }
    if (!last_.content->frames) return;
    const bool has_status =
        std::ranges::any_of(pieces_, [](const auto& piece) { return piece.content->has_header; });
    warn_of_stream_end(has_status, last_.content->frames->closed, result_.health);
  }

  const std::vector<placed_piece> pieces_;
  const std::vector<placed_page> pages_;
  const record_names& names_;
  const placed_piece& last_;  // the one that reaches furthest
  trace result_;
  record_reader reader_;
  std::vector<trace_piece> shares_;
  std::vector<piece_losses> losses_;
  std::map<std::string, uint64_t> absent_tensors_;  // by advice
  size_t current_ = 0;
  size_t next_page_ = 0;
  tracer_piece* page_owner_ = nullptr;
  int64_t end_ = 0;                     // of the pieces so far
  int64_t read_until_ = INT64_MIN / 2;  // the number after the last event that was decoded
};

}  // namespace

trace read_boot(const boot& joined, const literal_source* firmware) {
  const auto is_damaged = [](const placed_piece& piece) {
    return !piece.content->health.damaged.empty();
  };
  if (firmware == nullptr || std::ranges::none_of(joined.pieces(), is_damaged)) {
    return boot_reader(joined, firmware).read();
  }
  // A damaged record may hold any address, so it cannot speak against the ELF file.
  const literal_source trusted{firmware->text_at, firmware->anchor, firmware->build_id};
  return boot_reader(joined, &trusted).read();
}

trace read_piece(tracer_piece piece, const literal_source* firmware) {
  return read_boot(boot(piece), firmware);
}

}  // namespace flatring::host
