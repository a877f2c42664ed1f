// SPDX-License-Identifier: MIT
//
// ETDumpGen stores a 32-bit counter as it reads it. This turns such readings into 64-bit times.
#include "formats/etdump/input.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/verdict.hpp"

namespace flatring::host {
namespace {

constexpr uint64_t period = uint64_t{1} << 32;

bool fits_counter(const event& item) { return item.start < period && item.end < period; }

void move_end_to(event& item, uint64_t end) {
  item.start = end - static_cast<uint32_t>(item.end - item.start);
  item.end = end;
}

// A delegate event that used the CPU's counter ended between the spans on either side of it.
void place_delegates(std::span<event> between, uint64_t earliest, uint64_t latest) {
  for (event& item : between) {
    if (item.kind != event_kind::delegate || !fits_counter(item) || item.start == 0) continue;
    const uint64_t end = earliest + static_cast<uint32_t>(item.end - earliest);
    if (end <= latest && end >= period) move_end_to(item, end);
  }
}

// Spans are stored as they end, so an end that steps back marks a wrap. Returns their number.
uint64_t unwrap_spans(std::span<event> events) {
  uint64_t base = 0;
  uint64_t previous_end = 0;
  size_t after_previous = 0;
  for (size_t position = 0; position < events.size(); ++position) {
    event& item = events[position];
    if (item.kind != event_kind::span) continue;
    const bool wrapped_inside = item.start > item.end;
    const uint64_t step_back = previous_end - std::min(previous_end, base + item.end);
    if (step_back > period / 2 || (wrapped_inside && (step_back != 0 || base == 0))) base += period;
    if (base != 0) {
      move_end_to(item, base + item.end);
      place_delegates(events.subspan(after_previous, position - after_previous), previous_end,
                      item.end);
    }
    previous_end = item.end;
    after_previous = position + 1;
  }
  return base / period;
}

}  // namespace

void undo_counter_wraps(trace& target) {
  const bool narrow = std::ranges::all_of(target.events, [](const event& item) {
    return item.kind != event_kind::span || fits_counter(item);
  });
  uint64_t wraps = narrow ? unwrap_spans(target.events) : 0;
  uint64_t backwards = 0;
  for (event& item : target.events) {
    if (item.start <= item.end) continue;
    if (fits_counter(item)) {
      item.end += period;
      ++wraps;
    } else {
      item.end = item.start;
      ++backwards;
    }
  }
  if (wraps != 0) {
    target.health.warnings.push_back(
        fmt::format("The clock stepped back {} time(s); each was taken as a wrap of a 32-bit "
                    "counter. A span of 2^32 ticks or more would read too short.",
                    wraps));
  }
  if (backwards != 0) {
    add_doubt(target.health,
              {doubt_code::misuse,
               fmt::format("{} span(s) end before they start and count as 0 ticks.", backwards)});
  }
}

}  // namespace flatring::host
