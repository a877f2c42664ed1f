// SPDX-License-Identifier: MIT
#include "model/slow_link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <flatring/format/records.hpp>
#include <vector>

#include "support/arithmetic.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

constexpr size_t least_gaps = 4;

// How many events of this trace the ring holds, by the room that the lost ones would have taken.
double ring_events(const trace_health& health, uint64_t overflowed) {
  const uint64_t lacked =
      health.needed_ring_bytes - std::min(health.needed_ring_bytes, health.event_ring_bytes);
  const double event_bytes = static_cast<double>(lacked) / static_cast<double>(overflowed);
  return static_cast<double>(health.event_ring_bytes) /
         std::max<double>(event_bytes, detail::slot_bytes);
}

}  // namespace

std::optional<slow_link> find_slow_link(const trace& source) {
  const trace_health& health = source.health;
  if (const auto& known = health.link_of_whole) return known->carried != 0 ? known : std::nullopt;
  const std::vector<gap>& gaps = health.gaps;
  const uint64_t overflowed = health.counts[static_cast<size_t>(status::ring_full)] +
                              health.counts[static_cast<size_t>(status::overwritten)];
  if (gaps.size() < least_gaps || overflowed <= health.lost_in_transit) return std::nullopt;
  const double held = ring_events(health, overflowed);
  const auto events_between = [](size_t first, size_t last) {
    return static_cast<double>(last - std::min(first, last));
  };
  // After the last loss, a flush sends what the ring holds. Much more means that the link caught
  // up.
  if (events_between(gaps.back().position, source.earlier_events + source.events.size()) > 2 * held)
    return std::nullopt;

  slow_link link;
  size_t first = gaps.size() - 1;
  for (; first != 0 && events_between(gaps[first - 1].position, gaps[first].position) < held / 2;
       --first) {
    add_saturating(link.lost, gaps[first].events);
  }
  link.carried = gaps.back().position - gaps[first].position;
  if (gaps.size() - first < least_gaps || link.carried == 0 || link.lost < overflowed / 3) {
    return std::nullopt;
  }
  const uint64_t ticks = saturate(wide_int{gaps.back().end} - gaps[first].end);
  if (source.clock.hz != 0 && source.clock.changes.empty()) {
    link.seconds = static_cast<double>(ticks) / static_cast<double>(source.clock.hz);
  }
  return link;
}

void keep_link_of_whole(trace& target) {
  if (target.health.gaps.empty()) return;
  target.health.link_of_whole = find_slow_link(target).value_or(slow_link());
}

std::string describe(const slow_link& link) {
  const auto carried = static_cast<double>(link.carried);
  const double recorded = carried + static_cast<double>(link.lost);
  const std::string rates =
      link.seconds == 0
          ? fmt::format("it carried {:.0f} of {:.0f} events", carried, recorded)
          : fmt::format("it carried {:.0f} events a second, of {:.0f} that were recorded",
                        carried / link.seconds, recorded / link.seconds);
  return fmt::format(
      "The link is too slow: {}, so it would have to be {:.2f} times as fast. Raise the baud rate, "
      "poll the stream more often, send binary frames in place of text lines, or record less.",
      rates, recorded / carried);
}

}  // namespace flatring::host
