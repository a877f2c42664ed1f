// SPDX-License-Identifier: MIT
#include "formats/native/boot.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <flatring/format/walk.hpp>

namespace flatring::host {
namespace {

using detail::page_header;

// The bytes of the record that `records` begin with, or 0 where it is malformed.
size_t record_bytes(byte_view records) {
  const auto first_word = load<uint32_t>(records);
  const size_t slots = detail::is_short(first_word) ? 1 : detail::slots_of(first_word);
  return slots * detail::slot_bytes <= records.size() ? slots * detail::slot_bytes : 0;
}

// A page that was still being filled does not state it.
uint32_t events_in(const stored_page& page) {
  if (page.header().slots != 0) return page.header().events;
  uint32_t events = 0;
  for (byte_view rest = page.bytes.subspan(sizeof(page_header));
       !rest.empty() && record_bytes(rest) != 0; rest = rest.subspan(record_bytes(rest))) {
    const auto head = load<uint32_t>(rest);
    if (detail::is_short(head) || (head & detail::head_event) != 0) ++events;
  }
  return events;
}

// The time and the run after a page's last record.
page_header context_after(const placed_page& page) {
  const byte_view bytes = page.content->bytes;
  alignas(page_header) std::array<detail::slot, detail::max_page_bytes / detail::slot_bytes> slots;
  std::memcpy(slots.data(), bytes.data(), bytes.size());
  const bool down =
      (page.piece->header.layout.flags & detail::image_layout::stamps_count_down) != 0;
  page_header context = page.content->header();
  for (size_t at = sizeof context; at != bytes.size() && record_bytes(bytes.subspan(at)) != 0;
       at += record_bytes(bytes.subspan(at))) {
    detail::follow_record(context, &slots[at / detail::slot_bytes], down ? UINT32_MAX : 0);
  }
  return context;
}

// Whether two copies of a page agree as far as both go.
bool is_same_page(const stored_page& one, const stored_page& other) {
  const auto agree = [&](size_t at, size_t size) {
    return std::ranges::equal(one.bytes.subspan(at, size), other.bytes.subspan(at, size));
  };
  if (!agree(0, offsetof(page_header, slots))) return false;
  const stored_page& shorter = one.bytes.size() < other.bytes.size() ? one : other;
  const bool both_sealed = one.header().slots != 0 && other.header().slots != 0;
  if (both_sealed && one.bytes.size() != other.bytes.size()) return false;
  for (size_t at = sizeof(page_header); at != shorter.bytes.size();) {
    const size_t size = record_bytes(shorter.bytes.subspan(at));
    if (size == 0) break;
    // In a page that is being filled, the tracer may replace a last record that is no event.
    const auto head = load<uint32_t>(shorter.bytes, at);
    const bool may_change = !both_sealed && at + size == shorter.bytes.size() &&
                            !detail::is_short(head) && (head & detail::head_event) == 0;
    // An ETDump does not keep the padding further on in a long span.
    if (!may_change && !agree(at, std::min(size, sizeof(detail::long_span)))) return false;
    at += size;
  }
  return true;
}

enum class succession : uint8_t { impossible, after_gap, direct };

succession succession_of(const placed_page& earlier, const placed_page& later) {
  const page_header last = context_after(earlier);
  const int64_t missing = later.place.event - earlier.place.event - events_in(*earlier.content);
  const auto pages_between = static_cast<uint16_t>(later.place.sequence - last.sequence - 1);
  // Few pages hold no event. Without tick(), the tracer may miss a wrap that the stamps show.
  constexpr int64_t empty_pages = 1024;
  const bool may_have_wrapped = (last.time - earlier.place.time) >> 31 != 0;
  if (missing < 0 || pages_between > missing + empty_pages ||
      later.place.time < (may_have_wrapped ? earlier.place.time : last.time) ||
      static_cast<int32_t>(later.content->header().run - last.run) < 0) {
    return succession::impossible;
  }
  return pages_between == 0 && missing == 0 ? succession::direct : succession::after_gap;
}

// Whether the piece says that it is not the first of its boot. What came before it may have been
// pages without any event.
bool follows_another(const tracer_piece& piece) {
  if (piece.frames && !piece.has_header) return piece.frames->first() != 0;
  const detail::image_header& header = piece.header;
  const uint16_t first_page =
      piece.pages.empty() ? header.next.sequence : piece.pages.front().header().sequence;
  return header.unread_event != 0 || (first_page != 0 && header.losses.excess_slots() == 0 &&
                                      !piece.frames && piece.health.damaged.empty());
}

struct placement_in_boot {
  placed_piece piece;
  std::vector<placed_page> pages;
};

// Takes the piece to begin within 2^31 events of `near`.
placement_in_boot place_near(tracer_piece& piece, int64_t near) {
  const auto closest = [](int64_t known, uint32_t number) {
    return known + static_cast<int32_t>(number - static_cast<uint32_t>(known));
  };
  const uint32_t unread =
      piece.has_header ? piece.header.unread_event : static_cast<uint32_t>(near);
  const uint32_t first = piece.pages.empty() ? unread : piece.pages.front().header().first_event;
  placement_in_boot result;
  placed_piece& placed = result.piece;
  placed.content = &piece;
  placed.start = placed.end = closest(near, first);
  placed.unread = placed.start - (piece.has_header ? static_cast<uint32_t>(first - unread) : 0);
  result.pages.reserve(piece.pages.size());
  for (const stored_page& page : piece.pages) {
    const page_header header = page.header();
    placed.end += static_cast<uint32_t>(header.first_event - static_cast<uint32_t>(placed.end));
    result.pages.push_back({{placed.end, header.time, header.sequence}, &page, &piece});
  }
  if (!piece.pages.empty()) placed.end += events_in(piece.pages.back());
  if (piece.end_event) placed.end = std::max(placed.end, closest(placed.end, *piece.end_event));
  return result;
}

// Calls visit(kind and number, time) for each clock change and sync mark in the piece's ledger.
void for_each_numbered_entry(const tracer_piece& piece, auto visit) {
  static_assert(offsetof(detail::sync_record, time) == offsetof(detail::clock_change_record, time));
  for (byte_view rest = piece.tables; rest.size() >= detail::ledger_entry_bytes;
       rest = rest.subspan(detail::ledger_entry_bytes)) {
    const auto entry = load<detail::sync_record>(rest);
    const detail::record_kind kind = detail::kind_of(entry.head);
    if (!detail::is_short(entry.head) &&
        (kind == detail::record_kind::clock_change || kind == detail::record_kind::sync)) {
      visit(std::pair(kind, entry.number), entry.time);
    }
  }
}

}  // namespace

uint64_t tracer_piece::count_events() const {
  uint64_t events = 0;
  for (const stored_page& page : pages) events += events_in(page);
  return events;
}

boot::boot(tracer_piece& first) { add(first, kinship::proven); }

void boot::add(tracer_piece& piece, kinship how) {
  placed_piece placed = place_near(piece, end_).piece;
  placed.assumed = how == kinship::assumed;
  if (pieces_.empty()) end_ = consumed_ = placed.unread;
  if (placed.end > end_) end_sent_ = false;
  end_ = std::max(end_, placed.end);
  end_sent_ |= placed.end == end_ && piece.format != trace_format::ram_image;
  // A stream consumes what it sends. Only a later piece tells whether a dump did.
  const bool is_stream = piece.format == trace_format::stream;
  consumed_ = std::max(consumed_, is_stream ? placed.end : placed.unread);
  has_taken_ |= piece.header.unread_event != 0 || (is_stream && !piece.pages.empty());
  pieces_.push_back(placed);
  if (pieces_.size() > 1) index();
}

void boot::index() {
  for (; indexed_ != pieces_.size(); ++indexed_) {
    tracer_piece& piece = *pieces_[indexed_].content;
    for (const placed_page& page : place_near(piece, pieces_[indexed_].start).pages) {
      placed_page& known = pages_.try_emplace(page.place, page).first->second;
      const auto extent = [](const stored_page& copy) {
        return std::pair(copy.header().slots != 0, copy.bytes.size());
      };
      if (extent(*page.content) > extent(*known.content)) known = page;
    }
    names_.add_all(piece.names);
    for_each_numbered_entry(piece, [&](auto entry, uint64_t time) { ledger_times_[entry] = time; });
    if (piece.frames) {
      uint32_t& last = last_frames_[piece.frames->stream];
      last = std::max(last, piece.frames->last());
    }
  }
}

std::vector<placed_page> boot::pages() const {
  if (pieces_.size() == 1) return place_near(*pieces_[0].content, pieces_[0].start).pages;
  std::vector<placed_page> all;
  all.reserve(pages_.size());
  for (const auto& [place, page] : pages_) all.push_back(page);
  return all;
}

bool boot::shares_its_past(const tracer_piece& piece) const {
  bool agrees = names_.agrees_with(piece.names);
  bool changed_clock = false;
  for_each_numbered_entry(piece, [&](auto entry, uint64_t time) {
    const auto known = ledger_times_.find(entry);
    agrees &= known == ledger_times_.end() || known->second == time;
    changed_clock |= entry.first == detail::record_kind::clock_change;
  });
  const tracer_piece& last = *pieces_.back().content;
  const bool rates_known = piece.has_header && last.has_header && !piece.frames;
  return agrees && (!rates_known || changed_clock || !ledger_times_.empty() ||
                    piece.header.clock_hz == last.header.clock_hz);
}

// Each page must be one that the boot has, or fit between those that it has.
boot::page_fit boot::fit_of(std::span<const placed_page> pages) const {
  page_fit fit;
  const auto check = [&](const placed_page& earlier, const placed_page& later) {
    const succession found = succession_of(earlier, later);
    fit.possible &= found != succession::impossible;
    fit.adjoins |= found == succession::direct;
  };
  const placed_page* checked = nullptr;
  for (const placed_page& page : pages) {
    const auto next = pages_.lower_bound(page.place);
    if (next != pages_.end() && next->first == page.place) {
      fit.repeats = true;
      fit.possible &= is_same_page(*next->second.content, *page.content);
    } else {
      if (next == pages_.end()) fit.goes_further = true;
      if (next != pages_.end()) check(page, next->second);
      if (next != pages_.begin() && checked != &std::prev(next)->second) {
        checked = &std::prev(next)->second;
        check(*checked, page);
      }
    }
    if (!fit.possible) break;
  }
  return fit;
}

// A deterministic firmware repeats itself to the tick, so equal content does not prove one boot.
// Only an image, which consumes nothing, may well show the same events from the first one again.
bool boot::is_restart(const placed_piece& piece, bool goes_further) const {
  if (follows_another(*piece.content)) return false;
  if (has_taken_) return true;
  if (goes_further) return false;
  return piece.end < end_ || (end_sent_ && piece.content->format != trace_format::ram_image);
}

kinship boot::kinship_without_pages(const placed_piece& piece) const {
  const tracer_piece& last = *pieces_.back().content;
  const detail::image_header& header = piece.content->header;
  if (!follows_another(*piece.content)) {
    // Whatever a frozen tracer held would be lost among the events of another boot.
    const bool follows = last.header.frozen == 0 && last.file == piece.content->file &&
                         header.next.time >= last.header.next.time &&
                         (pages_.empty() || piece.content->format == trace_format::ram_image);
    return follows && piece.end >= end_ ? kinship::stated : kinship::none;
  }
  if (pages_.empty() && piece.unread < consumed_) return kinship::none;
  if (piece.end > end_ && header.next.time < last.header.next.time) return kinship::none;
  return kinship::stated;
}

kinship boot::kinship_of(tracer_piece& piece) {
  index();
  if (!shares_its_past(piece)) return kinship::none;
  const auto [placed, pages] = place_near(piece, end_);
  const page_fit fit = fit_of(pages);
  if (!fit.possible) return kinship::none;
  const bool goes_further = fit.goes_further || placed.end > end_;
  const tracer_piece& last = *pieces_.back().content;

  const auto sent = piece.frames ? last_frames_.find(piece.frames->stream) : last_frames_.end();
  if (sent != last_frames_.end()) {
    const uint64_t first = piece.frames->first();
    if (first > sent->second && !fit.repeats) return kinship::proven;
    // Frames that come again were sent twice, or else an identical boot lost all before them. This
    // takes what needs fewer frames to go wrong. Two listeners' files may overlap by any number.
    const bool sent_twice = piece.file != last.file ? first != 0 : 2 * first > sent->second;
    if (sent_twice) return kinship::proven;
    if (!piece.has_header) return kinship::none;
  }
  if (is_restart(placed, goes_further)) return kinship::none;
  if (pages.empty() || pages_.empty()) return kinship_without_pages(placed);
  if (fit.repeats || fit.adjoins) return kinship::proven;
  // A stream that lacks its first frames may have begun before the pieces that came since.
  const bool fills_gap = !goes_further && pages.front().place > pages_.begin()->first;
  if (!fills_gap && (!goes_further || (piece.frames ? placed.start : placed.unread) < consumed_)) {
    return kinship::none;
  }
  if (follows_another(piece)) return kinship::stated;
  // The image of a frozen tracer is mostly what a reset left, and so ends its boot.
  const bool may_go_on = last.format == trace_format::ram_image && last.header.frozen == 0;
  return may_go_on && last.file == piece.file ? kinship::assumed : kinship::none;
}

}  // namespace flatring::host
