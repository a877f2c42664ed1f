// SPDX-License-Identifier: MIT
#include "time/clock_stops.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/arithmetic.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

constexpr size_t kept_stalls = 8;
// A site that is empty at more readings than this is just short at times.
constexpr uint64_t max_stalls_of_a_witness = 3;
// On a clock this fast, even a function that returns at once takes a tick.
constexpr uint64_t fine_clock_hz = 16'000'000;
// No processor records spans faster.
constexpr uint64_t max_spans_per_second = 200'000'000;

constexpr const char* stop_advice =
    "A debug probe that detaches, as pyOCD and probe-rs do, clears DEMCR and so stops the cycle "
    "counter; so do some sleep modes. Start it again before each run, or use a timer.";

// What the spans of one stall take elsewhere.
struct testimony {
  uint64_t ticks = 0;
  bool certain = false;  // one span alone is proof
};

bool always_takes_long(const site_length& usual, uint64_t hz) {
  return hz >= fine_clock_hz && usual.count >= 2 && usual.min >= 1000 && usual.max / 4 <= usual.min;
}

// The device's statistics may hold a stop whose events are long gone.
std::optional<doubt> stop_in_statistics(const trace& source, const site_lengths& sites) {
  if (!source.lifetime) return std::nullopt;
  for (const lifetime_tally& tally : source.lifetime->tallies) {
    if (tally.min != 0 || tally.max == 0 || tally.other_clock || tally.mixed_ticks) continue;
    if (!always_takes_long(sites.named(tally.name, tally.instruction), tally.hz)) continue;
    return about_no_run(
        doubt_code::clock_stopped,
        fmt::format("The clock stood still in events that the capture no longer holds: {} took no "
                    "time at least once, so the device's statistics are too low. {}",
                    source.strings[tally.name], stop_advice));
  }
  return std::nullopt;
}

}  // namespace

void clock_stops::stall::add(const stall& more) {
  if (spans == 0) {
    *this = more;
    return;
  }
  spans += more.spans;
  first_run = std::min(first_run, more.first_run);
  last_run = std::max(last_run, more.last_run);
}

void clock_stops::add_empty(const trace& source, const event& span, site_lengths::index site) {
  const uint64_t run = run_number(source, span);
  const stall one{span.end, 1, run, run};
  if (latest_.spans != 0 && latest_.tick != span.end) {
    moved_ = true;
    most_before_ = std::max(most_before_, latest_.spans);
    latest_ = {};
  }
  latest_.add(one);
  at_end_ = true;

  site_stalls& own = by_site_[site];
  if (own.count == 0 || own.last_tick != span.end) {
    own.last_tick = span.end;
    if (++own.count <= kept_stalls) own.first.emplace_back();
  }
  if (own.count <= kept_stalls) own.first.back().add(one);
}

std::vector<clock_stops::stall> clock_stops::proven_stalls(const trace& source,
                                                           const site_lengths& sites) const {
  std::map<uint64_t, std::pair<stall, testimony>> by_tick;
  for (const auto& [site, stalls] : by_site_) {
    const site_length usual = sites[site];
    const bool certain = always_takes_long(usual, source.clock.hz);
    const bool rare = stalls.count <= std::min(usual.count, max_stalls_of_a_witness);
    if (!certain && !(rare && usual.min >= 3)) continue;
    for (stall part : stalls.first) {
      // One slow call may be a cold first one, unless the clock never moves again.
      if (usual.count == 1 && !(at_end_ && part.tick == latest_.tick)) continue;
      if (stalls.count > kept_stalls) part.last_run = latest_.last_run;
      auto& [whole, proof] = by_tick[part.tick];
      whole.add(part);
      add_saturating(proof.ticks, saturate(wide_int{usual.min} * part.spans));
      proof.certain |= certain;
    }
  }
  std::vector<stall> proven;
  for (const auto& [tick, found] : by_tick) {
    const auto& [whole, proof] = found;
    if (proof.certain || whole.spans >= 3 || (whole.spans == 2 && proof.ticks >= 200)) {
      proven.push_back(at_end_ && tick == latest_.tick ? latest_ : whole);
    }
  }
  return proven;
}

// For a clock that stopped before any of the later work had been timed once.
bool clock_stops::ends_with_too_many(const trace& source) const {
  return at_end_ && latest_.spans >= 16 && latest_.spans / 4 > most_before_ &&
         source.clock.hz > max_spans_per_second / latest_.spans;
}

std::optional<doubt> clock_stops::finish(const trace& source, const site_lengths& sites) const {
  if (latest_.spans == 0) return stop_in_statistics(source, sites);
  if (!moved_) {
    return doubt{doubt_code::clock_stopped,
                 "The clock did not advance during any span, so only counts and order are true. "
                 "Start the counter that the port reads (an emulator may lack it), or use a "
                 "faster one."};
  }
  std::vector<stall> proven = proven_stalls(source, sites);
  if (proven.empty() && ends_with_too_many(source)) proven.push_back(latest_);
  if (proven.empty()) return stop_in_statistics(source, sites);
  stall all;
  for (const stall& part : proven) all.add(part);
  const bool for_good = at_end_ && proven.back().tick == latest_.tick;
  const std::string until = for_good ? " to the end"
                            : all.last_run != all.first_run
                                ? fmt::format(" to run {}", all.last_run)
                                : "";
  return doubt{doubt_code::clock_stopped,
               fmt::format("The clock stood still {} run {} (tick {}){}: {} took no time. {}",
                           until.empty() ? "in" : "from", all.first_run, all.tick, until,
                           counted(all.spans, "span"), stop_advice),
               all.first_run, all.last_run};
}

}  // namespace flatring::host
