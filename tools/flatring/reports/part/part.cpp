// SPDX-License-Identifier: MIT
#include "reports/part/part.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "model/runs.hpp"
#include "model/slow_link.hpp"
#include "reports/part/choice.hpp"
#include "support/error.hpp"
#include "time/nesting.hpp"

namespace flatring::host {
namespace {

enum class role : uint8_t { outside, context, inside };

// What becomes of one trace.
struct part_plan {
  std::vector<role> roles;  // for each event
  std::vector<bool> kept_runs;
  std::vector<bool> whole_runs;
  uint64_t inside = 0;
  std::vector<size_t> cut_spans;  // their positions
  uint64_t end = 0;               // of the window's last event, in ticks
  bool clear_of_losses = false;
};

bool is_of_memory(const event& item) {
  return item.kind == event_kind::allocation || item.kind == event_kind::deallocation;
}

class part_planner {
 public:
  part_planner(const part_options& options, const timeline& axis, size_t index)
      : axis_(axis), index_(index), source_(axis.traces()[index]), choice_(options, axis, index) {}

  part_plan plan() && {
    find_window();
    find_inside();
    if (plan_.inside != 0) {
      keep_what_preempted();
      keep_memory_in_use();
    }
    plan_.clear_of_losses = is_clear_of_losses();
    return std::move(plan_);
  }

 private:
  // Work on another clock goes with the span that logged it, or else with the event before it.
  interval time_of(size_t position, uint64_t previous_end) const {
    const interval time = axis_.of(index_, position);
    if (time.place == placement::on_axis) return time;
    const uint32_t holder = axis_.logged_in(index_, position);
    return holder != no_parent ? axis_.of(index_, holder) : interval{previous_end, previous_end};
  }

  // The window is the chosen runs and times, whatever the task.
  void find_window() {
    const std::vector<event>& events = source_.events;
    in_window_.resize(events.size());
    std::vector<bool> cut(events.size());
    uint64_t previous_end = 0;
    for (size_t position = 0; position < events.size(); ++position) {
      const event& item = events[position];
      const interval time = time_of(position, previous_end);
      previous_end = time.end;
      if (item.run >= choice_.runs.size() || !choice_.runs[item.run]) continue;
      // A span that is still open has no length for the window to falsify.
      const uint64_t start = item.kind == event_kind::open_span ? time.end : time.start;
      in_window_[position] = start >= choice_.from && time.end <= choice_.to;
      cut[position] = !in_window_[position] && time.start < choice_.to && time.end > choice_.from;
      begins_earlier_ |= time.start < choice_.from;
      ends_later_ |= time.end > choice_.to;
    }
    // A span belongs to the run in which it ends, but may hold spans of runs that were not chosen.
    const nesting tree = nest(axis_, index_);
    for (size_t position = 0; position < events.size(); ++position) {
      if (in_window_[position] || !events[position].has_duration()) continue;
      for (uint32_t outer = tree.parent[position];
           outer != no_parent && in_window_[outer] && events[outer].has_duration();
           outer = tree.parent[outer]) {
        in_window_[outer] = false;
        cut[outer] = true;
      }
    }
    for (size_t position = 0; position < events.size(); ++position) {
      const event& item = events[position];
      if (cut[position] && item.has_duration() && choice_.tasks[item.task]) {
        plan_.cut_spans.push_back(position);
      }
      if (in_window_[position] && timed_here(item) && traits_of(item.kind).is_drawn) {
        plan_.end = std::max(plan_.end, item.end);
      }
    }
  }

  void find_inside() {
    plan_.roles.assign(source_.events.size(), role::outside);
    plan_.whole_runs = complete_runs(source_);
    const bool by_time = choice_.from != 0 || choice_.to != UINT64_MAX;
    plan_.kept_runs = by_time ? std::vector<bool>(source_.runs.size()) : choice_.runs;
    for (size_t position = 0; position < source_.events.size(); ++position) {
      const event& item = source_.events[position];
      if (!choice_.tasks[item.task] || item.run >= source_.runs.size()) continue;
      if (in_window_[position]) {
        plan_.roles[position] = role::inside;
        plan_.kept_runs[item.run] = true;
        ++plan_.inside;
      } else if (by_time && item.has_duration() && !item.in_interrupt()) {
        plan_.whole_runs[item.run] = false;
      }
    }
  }

  // Self time leaves out interrupts and the time for which the task was switched out.
  void keep_what_preempted() {
    const std::vector<event>& events = source_.events;
    std::vector<interval> spans;
    size_t first = events.size();
    size_t last = 0;
    for (size_t position = 0; position < events.size(); ++position) {
      if (plan_.roles[position] != role::inside) continue;
      first = std::min(first, position);
      last = position;
      const interval time = axis_.of(index_, position);
      if (time.place == placement::on_axis) spans.push_back(time);
    }
    if (spans.empty()) return;
    // Each end becomes the latest so far, so that one search tells whether any span overlaps.
    std::ranges::sort(spans, {}, &interval::start);
    for (size_t next = 1; next < spans.size(); ++next) {
      spans[next].end = std::max(spans[next].end, spans[next - 1].end);
    }
    std::map<int32_t, size_t> last_before;  // each task's state, and under -1 the switch
    for (size_t position = 0; position < events.size(); ++position) {
      const event& item = events[position];
      if (plan_.roles[position] == role::inside) continue;
      const interval time = axis_.of(index_, position);
      if (item.kind == event_kind::task_switch || item.kind == event_kind::task_state) {
        const auto* state = detail_of<task_state_detail>(source_, item);
        if (position < first && time.start < spans.front().start) {
          last_before[state != nullptr ? state->subject : -1] = position;
        } else if (position < last) {
          plan_.roles[position] = role::context;
        }
      } else if (item.in_interrupt() && item.has_duration() && time.place == placement::on_axis) {
        const auto later = std::ranges::lower_bound(spans, time.end, {}, &interval::start);
        const bool adds_to_load = !source_.switches.empty() && position > first && position < last;
        if (adds_to_load || (later != spans.begin() && (later - 1)->end > time.start)) {
          plan_.roles[position] = role::context;
        }
      }
    }
    for (const auto& [task, position] : last_before) plan_.roles[position] = role::context;
  }

  // Keeps the allocations and frees up to the window's end, less the blocks that came and went
  // between two events of the part. An allocator that never frees starts anew with each run.
  void keep_memory_in_use() {
    const std::vector<event>& events = source_.events;
    std::set<string_id> freeing;
    size_t end = 0;
    for (size_t position = 0; position < events.size(); ++position) {
      const event& item = events[position];
      if (in_window_[position]) end = position + 1;
      if (item.kind == event_kind::deallocation ||
          (is_of_memory(item) && source_.allocations[item.detail].address)) {
        freeing.insert(item.name);
      }
    }
    std::map<std::pair<string_id, uint64_t>, size_t> unseen;  // by allocator and address
    for (size_t position = 0; position < end; ++position) {
      const event& item = events[position];
      if (plan_.roles[position] == role::inside) {
        unseen.clear();
        continue;
      }
      if (!is_of_memory(item) || item.run >= source_.runs.size()) continue;
      if (!freeing.contains(item.name) && !plan_.kept_runs[item.run]) continue;
      plan_.roles[position] = role::context;
      const std::optional<uint64_t> address = source_.allocations[item.detail].address;
      if (!address) continue;
      if (item.kind == event_kind::allocation) {
        unseen[{item.name, *address}] = position;
      } else if (const auto block = unseen.extract({item.name, *address})) {
        plan_.roles[block.mapped()] = plan_.roles[position] = role::outside;
      }
    }
  }

  // The part's runs must all be there and lack nothing, and the trace must reach past both its
  // ends.
  bool is_clear_of_losses() const {
    std::vector<uint64_t> numbers;
    for (size_t index = 0; index < source_.runs.size(); ++index) {
      if (!plan_.kept_runs[index]) continue;
      if (source_.runs[index].partial) return false;
      numbers.push_back(source_.runs[index].number);
    }
    if (numbers.empty() || numbers.back() - numbers.front() + 1 != numbers.size()) return false;
    if (choice_.run_range) return std::pair(numbers.front(), numbers.back()) == *choice_.run_range;
    return begins_earlier_ && ends_later_;
  }

  const timeline& axis_;
  size_t index_;
  const trace& source_;
  part_choice choice_;
  std::vector<bool> in_window_;
  bool begins_earlier_ = false;
  bool ends_later_ = false;
  part_plan plan_;
};

// Returns, for each run that there was, its new index; or for one that went, that of the next.
std::vector<uint32_t> cut_runs(trace& target, const part_plan& plan) {
  std::vector<uint32_t> new_index;
  std::vector<run> kept;
  for (size_t index = 0; index < target.runs.size(); ++index) {
    new_index.push_back(static_cast<uint32_t>(kept.size()));
    if (!plan.kept_runs[index]) continue;
    kept.push_back(std::move(target.runs[index]));
    kept.back().partial = !plan.whole_runs[index];
  }
  for (uint32_t& index : new_index) index = std::min(index, static_cast<uint32_t>(kept.size() - 1));
  target.runs = std::move(kept);
  std::erase_if(target.health.doubts, [&](const doubt& item) {
    if (item.first_run > item.last_run) return false;  // it is of the trace, not of some runs
    return item.last_run < target.runs.front().number || item.first_run > target.runs.back().number;
  });
  return new_index;
}

void cut_trace(trace& target, const part_plan& plan) {
  keep_link_of_whole(target);
  const std::vector<uint32_t> new_run = cut_runs(target, plan);
  event_details old_details = std::exchange(static_cast<event_details&>(target), {});
  std::map<uint32_t, uint32_t> new_delegates;  // events may share these details, and no others
  std::vector<size_t> new_position;
  std::vector<event> kept;
  uint64_t first_tick = UINT64_MAX;
  for (size_t position = 0; position < target.events.size(); ++position) {
    new_position.push_back(kept.size());
    if (plan.roles[position] == role::outside) continue;
    event& item = kept.emplace_back(target.events[position]);
    item.context = plan.roles[position] == role::context;
    item.run = new_run[std::min<size_t>(item.run, new_run.size() - 1)];
    if (!item.context && timed_here(item)) first_tick = std::min(first_tick, item.start);
    if (item.detail == no_detail) continue;
    visit_row(item.kind, [&]<class Detail>(kind_traits, std::vector<Detail> event_details::*list) {
      const auto next = static_cast<uint32_t>((target.*list).size());
      const uint32_t old = std::exchange(item.detail, next);
      if constexpr (std::is_same_v<Detail, delegate_detail>) {
        item.detail = new_delegates.try_emplace(old, next).first->second;
      }
      if (item.detail == next) (target.*list).push_back((old_details.*list)[old]);
    });
  }
  new_position.push_back(kept.size());
  // What was so before the part is taken to have become so as it began.
  for (event& item : kept) {
    if (item.context && !item.has_duration() && item.timed && first_tick != UINT64_MAX) {
      item.start = item.end = std::max(item.start, first_tick);
    }
  }

  const auto moved = [&](size_t position) {
    return new_position[std::min(position, target.events.size())];
  };
  std::erase_if(target.health.gaps, [&](const gap& hole) {
    const bool at_an_end = moved(hole.position) == 0 || moved(hole.position) == kept.size();
    return at_an_end && plan.clear_of_losses;
  });
  for (gap& hole : target.health.gaps) hole.position = moved(hole.position);
  for (trace_piece& piece : target.pieces) piece.position = moved(piece.position);
  target.events = std::move(kept);
  target.lifetime.reset();  // it is of no part
}

}  // namespace

part_outcome keep_part(std::vector<trace>& traces, const part_options& options, observer& watcher,
                       const part_offer* whole) {
  if (!options.any()) return {};
  std::vector<part_plan> plans;
  part_outcome outcome;
  {
    const timeline axis(traces);
    for (size_t index = 0; index < traces.size(); ++index) {
      plans.push_back(part_planner(options, axis, index).plan());
      for (const size_t position : plans.back().cut_spans) {
        uint64_t& longest =
            outcome.longest_cut[label(traces[index], traces[index].events[position])];
        longest = std::max(longest, axis.of(index, position).duration());
      }
    }
    if (std::ranges::all_of(plans, [](const part_plan& plan) { return plan.inside == 0; })) {
      part_offer held;
      held.add(axis);
      throw error("{}: no whole event lies in that part; {}", describe_part(options),
                  (whole != nullptr ? *whole : held).describe());
    }
  }
  outcome.clear_of_losses = true;
  std::vector<trace> kept;
  uint64_t cut_spans = 0;
  for (size_t index = 0; index < traces.size(); ++index) {
    const part_plan& plan = plans[index];
    cut_spans += plan.cut_spans.size();
    if (plan.inside == 0) continue;
    outcome.clear_of_losses &= plan.clear_of_losses;
    outcome.ends.push_back(plan.end);
    cut_trace(kept.emplace_back(std::move(traces[index])), plan);
  }
  traces = std::move(kept);
  if (cut_spans != 0) {
    watcher.warn(fmt::format("{}: left out {} that the part's ends cut.", describe_part(options),
                             counted(cut_spans, "span")));
  }
  return outcome;
}

}  // namespace flatring::host
