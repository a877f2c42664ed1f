// SPDX-License-Identifier: MIT
#include "time/timeline.hpp"

#include <fmt/core.h>

#include <map>
#include <optional>

#include "time/clock_map.hpp"
#include "time/sync_marks.hpp"

namespace flatring::host {

// Named, since timeline::state has members of these types.
inline namespace timeline_parts {

// What is known of a clock other than the trace's.
struct other_clock {
  std::optional<clock_map> to_core;  // from sync marks
  std::optional<slope> rate;         // to the timeline's unit
};

struct core {
  explicit core(const trace& recorded) : source(recorded), order(recorded) {}

  const trace& source;
  whereabouts order;
  clock_map own;                 // ticks to the timeline's unit
  std::optional<clock_map> tie;  // and from there to the first core of its group
  std::map<uint32_t, other_clock> agents;
  other_clock delegates;

  wide_int tied(wide_int time) const { return tie ? (*tie)(time) : time; }
};

}  // namespace timeline_parts

namespace {

core_marks moments_of(const core& item) {
  std::vector<wide_int> times;
  times.reserve(item.source.clock.core_syncs.size());
  for (const core_sync& mark : item.source.clock.core_syncs) {
    times.push_back(item.tied(item.own(mark.ticks)));
  }
  return marks_by_id(item.source.clock, times);
}

// In nanoseconds, of the slower of two clocks. A rate of 0 is unknown.
double longer_tick(uint64_t first_hz, uint64_t second_hz) {
  const uint64_t hz = std::min(first_hz, second_hz);
  return hz == 0 ? 1 : std::max(1.0, 1e9 / static_cast<double>(hz));
}

}  // namespace

struct timeline::state {
  std::vector<core> cores;
  time_unit unit = time_unit::ticks;
  bool aligned = true;
  wide_int shift = 0;  // keeps every time at 0 or later
  std::vector<std::string> warnings;
  std::vector<std::pair<size_t, doubt>> doubts;

  explicit state(std::span<const trace> traces) : cores(traces.begin(), traces.end()) {
    choose_unit(traces);
    for (core& item : cores) {
      if (unit == time_unit::ns) apply_rates(item);
      relate_agents(item);
    }
    tie_cores();
    for (const core& item : cores) shift = std::max(shift, -item.tied(earliest(item)));
  }

  plain_clock plain_clock_of(const core& item) const {
    if (item.tie || shift != 0 || !item.source.clock.changes.empty() || item.own(0) != 0) return {};
    const auto [rise, run] = rate_of(item.source.clock.hz).value_or(slope{});
    return {rise, run, UINT64_MAX / rise, !item.agents.empty()};
  }

  uint64_t position(const core& item, wide_int time) const {
    return saturate(item.tied(time) + shift);
  }

  interval convert(const core& item, const other_clock& clock, uint64_t start, uint64_t end) const {
    if (clock.to_core) {
      return {position(item, (*clock.to_core)(start)), position(item, (*clock.to_core)(end))};
    }
    if (!clock.rate) return {start, end, placement::foreign_ticks};
    const uint64_t duration = clock.rate->scale(end - start);
    const uint64_t scaled = std::min(clock.rate->scale(start), UINT64_MAX - duration);
    return {scaled, scaled + duration, placement::duration_only};
  }

  interval convert_delegate(const core& owner, size_t index) const {
    const event& item = owner.source.events[index];
    const uint64_t end = std::max(item.start, item.end);
    const interval time = item.start != 0
                              ? convert(owner, owner.delegates, item.start, end)
                              : convert(owner, {std::nullopt, owner.delegates.rate}, 0, end);
    if (owner.source.clock.delegate_hz != 0) return time;
    // Whose clock it is was a guess. It stands only if the result fits into the trace.
    const uint64_t first = position(owner, owner.own(owner.order.earliest()));
    const uint64_t last = position(owner, owner.own(owner.order.latest()));
    const bool fits = time.place == placement::on_axis ? time.start <= last && time.end >= first
                                                       : time.duration() <= last - first;
    return fits ? time : interval{item.start, end, placement::foreign_ticks};
  }

 private:
  void choose_unit(std::span<const trace> traces) {
    const auto has_rate = [](const trace& source) { return source.clock.hz != 0; };
    const auto without = std::ranges::find_if_not(traces, has_rate);
    if (without == traces.end()) {
      unit = time_unit::ns;
    } else if (std::ranges::any_of(traces, has_rate)) {
      warnings.push_back(fmt::format(
          "{} states no clock rate, so all times are ticks, perhaps of different clocks. "
          "Give --clock-hz.",
          without->source));
    }
  }

  static void apply_rates(core& item) {
    item.own = clock_map::from_rates(item.source.clock, 0);
    // A counter that began near its top would be centuries in: count from the first event.
    if (item.own(item.order.latest()) > INT64_MAX) {
      item.own = clock_map::from_rates(item.source.clock, item.order.earliest());
    }
  }

  std::optional<slope> rate_of(uint64_t hz) const {
    if (hz == 0 || unit != time_unit::ns) return std::nullopt;
    return slope::reduced(ns_per_second, hz);
  }

  void relate_agents(core& item) {
    const trace& source = item.source;
    std::map<uint32_t, std::vector<clock_mark>> marks;
    for (const agent_sync& mark : source.clock.agent_syncs) {
      marks[mark.agent].push_back({mark.agent_ticks, item.own(mark.ticks)});
    }
    for (const auto& [id, described] : source.system.agents) {
      if (!described.own_clock) continue;
      other_clock& clock = item.agents[id];
      clock.rate = rate_of(described.clock_hz);
      clock.to_core = clock_map::from_marks(marks[id], clock.rate);
      const std::string name = agent_name(source, id);
      add_doubt(item,
                check_marks(marks[id], clock.rate, longer_tick(source.clock.hz, described.clock_hz),
                            name, "the core"));
      if (clock.to_core) continue;
      if (clock.rate) {
        warnings.push_back(fmt::format(
            "{} is not aligned with its core: its durations are true, but not when they began. "
            "Record a sync mark for it.",
            name));
      } else {
        warnings.push_back(
            fmt::format("{} is not aligned with its core, and its times stay in its own ticks. "
                        "State both clock rates, or record two sync marks.",
                        name));
      }
    }
    if (source.clock.delegate_hz != 0) {
      item.delegates.rate = rate_of(source.clock.delegate_hz);
    } else if (item.agents.size() == 1) {
      // A backend's own times are most likely those of the one other clock that was described.
      item.delegates = item.agents.begin()->second;
    }
  }

  void add_doubt(const core& item, std::optional<doubt> found) {
    if (found) doubts.emplace_back(&item - cores.data(), std::move(*found));
  }

  // Ties to `first` every core of `loose` that marks can reach, and takes those out of it.
  void tie_group(const core& first, std::vector<core*>& loose) {
    core_marks known = moments_of(first);
    const std::optional<slope> nominal = rate_of(ns_per_second);
    std::map<const core*, uint32_t> ambiguous;
    const auto join = [&](core* item) {
      const mark_pairs pairs = shared_marks(moments_of(*item), known);
      item->tie = clock_map::from_marks(pairs.marks, nominal);
      if (!item->tie && pairs.ambiguous_id) ambiguous[item] = *pairs.ambiguous_id;
      add_doubt(*item, check_marks(pairs.marks, nominal,
                                   longer_tick(first.source.clock.hz, item->source.clock.hz),
                                   item->source.source, first.source.source));
      if (!item->tie) return false;
      ambiguous.erase(item);
      known.merge(moments_of(*item));
      return true;
    };
    while (!known.empty() && std::erase_if(loose, join) > 0) {
    }
    for (const auto& [item, id] : ambiguous) add_doubt(*item, ambiguous_marks(id));
  }

  void tie_cores() {
    std::vector<core*> loose;
    for (core& item : cores) loose.push_back(&item);
    size_t groups = 0;
    for (; !loose.empty(); ++groups) {
      const core* first = loose.front();
      loose.erase(loose.begin());
      tie_group(*first, loose);
    }
    aligned = groups <= 1;
    if (aligned) return;
    warnings.push_back(
        fmt::format("The {} traces are not aligned: times of different cores, boots or dumps "
                    "cannot be compared. To align them, record {} with the same id on each core.",
                    cores.size(), unit == time_unit::ns ? "a sync mark" : "two sync marks, each"));
  }

  // Sync marks may put an agent's work before the first tick of its core.
  static wide_int earliest(const core& item) {
    wide_int result = item.own(item.order.earliest());
    if (item.source.clock.agent_syncs.empty()) return result;
    for (const event& work : item.source.events) {
      if (clock_owner(item.source, work) == nullptr) continue;
      const other_clock& clock = item.agents.at(item.source.dispatches[work.detail].agent);
      if (clock.to_core) result = std::min(result, (*clock.to_core)(work.start));
    }
    return result;
  }
};

timeline::timeline(std::span<const trace> traces)
    : traces_(traces), state_(std::make_unique<state>(traces)) {
  for (const core& item : state_->cores) plain_clocks_.push_back(state_->plain_clock_of(item));
}

timeline::~timeline() = default;

time_unit timeline::unit() const { return state_->unit; }
bool timeline::aligned() const { return state_->aligned; }
const std::vector<std::string>& timeline::warnings() const { return state_->warnings; }
const std::vector<std::pair<size_t, doubt>>& timeline::doubts() const { return state_->doubts; }

uint64_t timeline::at(size_t trace_index, uint64_t ticks) const {
  const core& owner = state_->cores[trace_index];
  return state_->position(owner, owner.own(ticks));
}

interval timeline::place(size_t trace_index, size_t index) const {
  const core& owner = state_->cores[trace_index];
  const trace& source = owner.source;
  const event& item = source.events[index];
  if (!item.timed) {
    const uint64_t time = state_->position(owner, owner.own(owner.order.borrowed_time(index)));
    return {time, time};
  }
  const uint64_t end = std::max(item.start, item.end);
  if (item.given_times) {
    if (clock_owner(source, item) != nullptr) {
      const other_clock& clock = owner.agents.at(source.dispatches[item.detail].agent);
      return state_->convert(owner, clock, item.start, end);
    }
    if (item.kind == event_kind::delegate &&
        (source.clock.delegate_hz != 0 || owner.order.is_foreign(index))) {
      return state_->convert_delegate(owner, index);
    }
  }
  return {state_->position(owner, owner.own(item.start)), state_->position(owner, owner.own(end))};
}

uint32_t timeline::logged_in(size_t trace_index, size_t position) const {
  return state_->cores[trace_index].order.logged_in(position);
}

}  // namespace flatring::host
