// SPDX-License-Identifier: MIT
#include "time/clock_steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <numeric>

#include "support/units.hpp"

namespace flatring::host {
namespace {

constexpr uint64_t wrap = uint64_t{1} << 32;
constexpr uint64_t least_leap = uint64_t{1} << 24;
constexpr size_t max_kept = 4096;  // bounds the memory that a long trace takes

constexpr uint64_t lap_of(uint64_t ticks) { return ticks >> 32; }
constexpr uint64_t low_half(uint64_t ticks) { return ticks & (wrap - 1); }

// True for a length that falls short of a whole wrap by less than one part in `parts`.
constexpr bool nearly_a_wrap(uint64_t length, uint64_t parts) {
  return length < wrap && wrap - length < wrap / parts;
}

constexpr const char* zeroed_advice =
    "Other code probably sets the counter to 0, as TFLite Micro's timer and many benchmarks do. "
    "Remove that, or give the port a counter of its own.";
constexpr const char* backwards_advice =
    "Either other code sets the counter, or the port's now() joins two readings, such as a tick "
    "count and a timer, that do not belong together.";

// Makes the doubt about the first sighting, and widens it with each later one.
void note_step(std::optional<doubt>& found, uint64_t run, const auto& message) {
  if (!found) found = doubt{doubt_code::clock_stepped, message(), run, run};
  found->first_run = std::min(found->first_run, run);
  found->last_run = std::max(found->last_run, run);
}

}  // namespace

void clock_steps::add_systick_reading(const event& item, uint64_t reading) {
  const uint64_t phase = reading & systick_mask;
  if (!is_near_systick_top(reading)) {
    systick_ = {};
    return;
  }
  if (systick_.readings++ == 0) {
    systick_.first_run = item.run;
  } else if (reading >> systick_bits != systick_.last >> systick_bits) {
    if (systick_.wraps++ != 0) {
      systick_.rises += phase > systick_.phase ? 1 : 0;
      systick_.falls += phase < systick_.phase ? 1 : 0;
    }
    systick_.phase = phase;
  }
  systick_.lowest = std::min(systick_.lowest, phase);
  systick_.last = reading;
}

void clock_steps::follow_systick(const event& item) {
  if (item.start >= last_end_) add_systick_reading(item, item.start);
  if ((item.start ^ item.end) >> systick_bits != 0) ++systick_.spans_across;
  add_systick_reading(item, item.end);
}

bool clock_steps::add(const trace& source, const event& item, site_lengths::index site) {
  const uint64_t run = run_number(source, item);
  const bool first = last_run_ == no_run;
  const bool new_run = item.run != last_run_;
  if (new_run) {
    const bool timed = item.run < source.runs.size() && source.runs[item.run].start;
    run_began_ = timed ? *source.runs[item.run].start : first ? item.start : last_end_;
  }
  if (first) last_end_ = std::min(item.start, run_began_);

  const uint64_t latest = std::max(last_end_, item.start);
  if (item.end < latest) {
    // Between runs it spoils no span. Runners that use another tracer do so on purpose.
    const bool between_runs = new_run && item.start <= item.end;
    if (!first_step_ && (!between_runs || source.health.event_ring_bytes != 0)) {
      first_step_ = {run, label(source, item), site, latest, item.end};
    }
    if (!between_runs) note_step(stepped_runs_, run, [] { return std::string(); });
    lap_first_ = item.end;
  } else {
    if (item.end - last_end_ >= least_leap / 2)
      ++silences_.at(std::bit_width(item.end - last_end_));
    follow_laps(source, item);
    look_for_lost_wraps(source, item);
  }
  follow_systick(item);
  last_end_ = item.end;
  last_run_ = item.run;

  if (item.start > item.end) return false;
  const uint64_t length = item.end - item.start;
  const bool suspect = length >= least_leap && lap_of(item.start) != lap_of(item.end);
  if (suspect && across_wraps_.size() < max_kept) {
    across_wraps_.push_back({run, label(source, item), site, item.start, item.end});
  }
  return !suspect;
}

void clock_steps::follow_laps(const trace& source, const event& item) {
  const uint64_t lap = lap_of(item.end);
  if (lap != lap_of(last_end_)) {
    if (!crossings_.empty() && lap_of(crossings_.back().after) == lap_of(last_end_)) {
      crossings_.back().after = std::min(crossings_.back().after, lap_first_);
    }
    lap_first_ = item.end;
    if (crossings_.size() < max_kept) {
      crossings_.push_back({last_end_, item.end, run_number(source, item)});
    }
  }
  if (lap_of(item.start) == lap) {
    lap_first_ = std::min(lap_first_, item.start);
  } else if (lap_of(item.start) + 1 == lap) {
    // The start of an outer span may be the last reading before the wrap, or the only one.
    if (!crossings_.empty() && lap_of(crossings_.back().after) == lap) {
      crossings_.back().before = std::max(crossings_.back().before, item.start);
    } else if (crossings_.size() < max_kept) {
      crossings_.push_back({item.start, item.end, run_number(source, item)});
    }
  }
}

// A span of 2^32 ticks or more on a 32-bit counter reads whole wraps too short. It then seems to
// begin just whole wraps after the reading before it.
void clock_steps::look_for_lost_wraps(const trace& source, const event& item) {
  const uint64_t length = item.end - item.start;
  if (length < least_leap || length >= wrap) return;
  bool late = false;
  for (const uint64_t before : {last_end_, run_began_}) {
    if (item.start < before || item.start - before < wrap) continue;
    late = true;
    if (low_half(item.start - before) >= std::min(length, wrap / 4) / 256) continue;
    if (short_spans_++ == 0) {
      first_short_ = {run_number(source, item), label(source, item), lap_of(item.start - before)};
    }
    break;
  }
  if (late) ++long_after_silence_;
}

std::optional<doubt> clock_steps::stepped_back() const {
  if (!first_step_) return std::nullopt;
  const sighting& step = *first_step_;
  doubt found = about_no_run(
      doubt_code::clock_stepped,
      fmt::format("The clock stepped back in run {}, from tick {} to {}, before the end of {}. {}",
                  step.run, step.start, step.end, step.name,
                  step.end < step.start / 2 ? zeroed_advice : backwards_advice));
  if (stepped_runs_) {
    found.first_run = stepped_runs_->first_run;
    found.last_run = stepped_runs_->last_run;
  }
  return found;
}

// Under an RTOS's short reload value, SysTick stays near the top of its 24 bits, and each reload
// reads as a wrap. Periodic work can stay there too, but it drifts one way.
std::optional<doubt> clock_steps::taken_systick(const trace& source) const {
  const uint64_t reload = systick_mask - systick_.lowest;
  const bool drifts = 10 * std::max(systick_.rises, systick_.falls) > 9 * (systick_.wraps - 1);
  if (systick_.wraps < 6 || systick_.spans_across < 3 || drifts) return std::nullopt;
  const uint64_t run =
      systick_.first_run < source.runs.size() ? source.runs[systick_.first_run].number : 0;
  return doubt{doubt_code::clock_stepped,
               fmt::format("From run {} on, the clock leaps by nearly 2^24 ticks again and again: "
                           "SysTick seems to reload after about {} ticks, as when an RTOS takes it "
                           "over after the port's start(). Use a port that shares SysTick with "
                           "the RTOS, or a spare timer.",
                           run, grouped(reload)),
               run};
}

std::optional<doubt> clock_steps::false_wraps(const site_lengths& sites) const {
  std::optional<doubt> found;
  for (const sighting& span : across_wraps_) {
    const uint64_t length = span.end - span.start;
    const site_length usual = sites[span.site];
    if (length >= wrap + usual.max || (usual.count != 0 && usual.max > length / 16)) continue;
    const bool zeroed = usual.count != 0 && low_half(span.end) / 2 <= usual.max;
    // The steadier and shorter the site, the longer the step back that is still believed.
    const uint64_t parts = usual.count < 3 ? 64 : usual.max < length / 1024 ? 2 : 16;
    if (!zeroed && !nearly_a_wrap(length, parts)) continue;
    note_step(found, span.run, [&] {
      return fmt::format(
          "The clock stepped back in run {}, which reads as a wrap of its 32 bits: {} seems to "
          "take {} ticks. {}",
          span.run, span.name, grouped(length), zeroed ? zeroed_advice : backwards_advice);
    });
  }

  // A leap in which no span is out of the ordinary counts only where all long waits look so.
  std::vector<crossing> leaps;
  uint64_t shortest = wrap;
  for (crossing leap : crossings_) {
    if (lap_of(leap.after) == lap_of(last_end_)) leap.after = std::min(leap.after, lap_first_);
    const uint64_t length = leap.after - std::min(leap.after, leap.before);
    if (length < least_leap || length >= wrap) continue;
    if (low_half(leap.after) >= length / 4096 && !nearly_a_wrap(length, 64)) continue;
    leaps.push_back(leap);
    shortest = std::min(shortest, length);
  }
  const uint64_t as_long = std::accumulate(silences_.begin() + std::bit_width(shortest) - 1,
                                           silences_.end(), uint64_t{0});
  if (as_long > leaps.size() + leaps.size() / 4) return found;
  for (const crossing& leap : leaps) {
    const uint64_t length = leap.after - leap.before;
    note_step(found, leap.run, [&] {
      return fmt::format(
          "The clock stepped back in or just before run {}, from count {} to {}, which reads as a "
          "wrap of its 32 bits and a wait of {} ticks. {}",
          leap.run, low_half(leap.before), low_half(leap.after), grouped(length),
          low_half(leap.after) < low_half(leap.before) / 2 ? zeroed_advice : backwards_advice);
    });
  }
  return found;
}

std::optional<doubt> clock_steps::lost_wraps() const {
  if (!first_short_ || 2 * short_spans_ <= long_after_silence_) return std::nullopt;
  return about_no_run(
      doubt_code::clock_stepped,
      fmt::format("From run {} on, {} seems to outlast the 32-bit counter, and to read {} of 2^32 "
                  "ticks too short. Set max_open_spans, or pass two readings of now() to "
                  "log_span().",
                  first_short_->run, first_short_->name,
                  counted(first_short_->lost_wraps, "wrap")));
}

std::optional<doubt> clock_steps::finish(const trace& source, const site_lengths& sites) const {
  std::optional<doubt> first;
  for (const std::optional<doubt>& found :
       {taken_systick(source), false_wraps(sites), stepped_back(), lost_wraps()}) {
    if (!found) continue;
    if (!first) first = found;
    first->first_run = std::min(first->first_run, found->first_run);
    first->last_run = std::max(first->last_run, found->last_run);
  }
  return first;
}

}  // namespace flatring::host
