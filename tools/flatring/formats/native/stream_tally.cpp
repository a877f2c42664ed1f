// SPDX-License-Identifier: MIT
#include "formats/native/stream_tally.hpp"

namespace flatring::host {

void stream_tally::add(const frame& item, const frame_context& context) {
  if (context.repeats) return;
  if (context.begins) next_event_.emplace_back();
  std::optional<uint32_t>& next_event = next_event_[context.stream];
  counts_.frames += item.unpacked ? 0 : 1;
  counts_.flushed = item.header.type == detail::frame_type::closing;
  counts_.streams += context.begins ? 1 : 0;
  counts_.missing_frames += context.begins ? 0 : context.missing;

  const auto advance = [&](uint32_t first_event, uint32_t events) {
    // A fault in the middle of a write can leave the device's count behind.
    const uint32_t skipped = first_event - next_event.value_or(first_event);
    if (skipped <= INT32_MAX) counts_.lost_events += skipped;
    counts_.events += events;
    next_event = first_event + events;
  };
  if (const auto page = page_header_of(item)) {
    advance(page->first_event, page->events);
  } else if (const auto status = status_of(item)) {
    if (item.header.sequence == 0) next_event = status->unread_event;
    advance(status->next.first_event, 0);
  }
}

}  // namespace flatring::host
