// SPDX-License-Identifier: MIT
#include "formats/native/stream_tally.hpp"

namespace flatring::host {

byte_view stream_tally::add(byte_view bytes, stream_counts& counts) {
  buffer_.erase(buffer_.begin(), buffer_.begin() + static_cast<ptrdiff_t>(settled_));
  buffer_.insert(buffer_.end(), bytes.begin(), bytes.end());
  frame_scanner scanner(buffer_);
  while (const std::optional<frame> item = scanner.next()) count(*item, counts);
  settled_ = scanner.unfinished();
  return byte_view(buffer_).first(settled_);
}

void stream_tally::count(const frame& item, stream_counts& counts) {
  const auto [entry, is_new] = streams_.try_emplace(item.header.stream);
  progress& stream = entry->second;
  const frame_order::verdict verdict = stream.order.judge(item);
  if (verdict == frame_order::verdict::repeats) return;
  const bool begins = is_new || verdict == frame_order::verdict::other_boot;
  if (begins) stream = {};
  const uint32_t missing = stream.order.accept(item);
  ++counts.frames;
  counts.streams += begins ? 1 : 0;
  counts.missing_frames += begins ? 0 : missing;

  const auto advance = [&](uint32_t first_event, uint32_t events) {
    // A fault in the middle of a write can leave the device's count behind.
    const uint32_t skipped = first_event - stream.next_event.value_or(first_event);
    if (skipped <= INT32_MAX) counts.lost_events += skipped;
    counts.events += events;
    stream.next_event = first_event + events;
  };
  if (const auto page = page_header_of(item)) {
    advance(page->first_event, page->events);
  } else if (const auto status = status_of(item)) {
    if (item.header.sequence == 0) stream.next_event = status->unread_event;
    advance(status->next.first_event, 0);
  }
}

}  // namespace flatring::host
