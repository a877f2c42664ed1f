// SPDX-License-Identifier: MIT
#include "time/nesting.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "support/arithmetic.hpp"
#include "time/span_stack.hpp"

namespace flatring::host {
namespace {

struct timed_position {
  uint64_t start;
  uint64_t end;
  uint32_t position;

  // The order that span_stack needs: outer spans and later ones first.
  bool operator<(const timed_position& other) const {
    return std::tie(other.end, start, other.position) < std::tie(end, other.start, position);
  }
};

class nester {
 public:
  nester(const timeline& axis, size_t trace_index, nesting room)
      : axis_(axis),
        index_(trace_index),
        source_(axis.traces()[trace_index]),
        tree_(std::move(room)) {
    tree_.parent.assign(source_.events.size(), no_parent);
    tree_.self.resize(source_.events.size());
    tree_.recursive.resize(source_.events.size());
  }

  // Firmware may restart its counter for each run. Runs on either side of that share no time.
  nesting run() && {
    tree_.tasks = schedule(axis_, index_);
    if (!tree_.tasks.empty()) {
      nest_range(0, static_cast<uint32_t>(source_.events.size()), tree_.tasks.uninterrupted());
      return std::move(tree_);
    }
    uint32_t first = 0;
    uint32_t run_start = 0;
    const event* previous = nullptr;
    std::vector<interval> interrupts;
    for (uint32_t position = 0; position < source_.events.size(); ++position) {
      const event& item = source_.events[position];
      if (item.run != source_.events[run_start].run) run_start = position;
      if (!timed_here(item)) continue;
      if (item.in_interrupt()) {
        if (item.has_duration()) interrupts.push_back(axis_.of(index_, position));
        continue;
      }
      if (item.kind == event_kind::open_span) continue;
      if (previous != nullptr && previous->run != item.run && item.end < previous->end) {
        nest_range(first, run_start, paused_clock(std::exchange(interrupts, {})));
        first = run_start;
      }
      previous = &item;
    }
    nest_range(first, static_cast<uint32_t>(source_.events.size()),
               paused_clock(std::move(interrupts)));
    return std::move(tree_);
  }

 private:
  void nest_range(uint32_t first, uint32_t last, const paused_clock& net) {
    if (!nest_as_recorded(first, last, net)) nest_sorted(first, last, net);
    for (auto& [clock, group] : off_axis_) nest_off_axis(std::get<0>(clock), group);
    off_axis_.clear();
  }

  // Spans that the tracer timed are stored as they end, which needs no sorting.
  bool nest_as_recorded(uint32_t first, uint32_t last, const paused_clock& net) {
    forget_stacks();
    for (uint32_t position = last; position-- > first;) {
      const interval time = axis_.of(index_, position);
      if (time.place != placement::on_axis) {
        set_aside(position, time);
      } else if (!add(position, time, net)) {
        return false;
      }
    }
    return true;
  }

  void nest_sorted(uint32_t first, uint32_t last, const paused_clock& net) {
    forget_stacks();
    off_axis_.clear();
    std::vector<timed_position> order;
    order.reserve(last - first);
    for (uint32_t position = last; position-- > first;) {
      tree_.parent[position] = no_parent;
      tree_.recursive[position] = false;
      const interval time = axis_.of(index_, position);
      if (time.place == placement::on_axis) {
        order.push_back({time.start, time.end, position});
      } else {
        set_aside(position, time);
      }
    }
    std::stable_sort(order.begin(), order.end());  // it merges, and most stretches are in order
    for (const timed_position& item : order) add(item.position, {item.start, item.end}, net);
  }

  bool add(uint32_t position, const interval& time, const paused_clock& net) {
    const event& item = source_.events[position];
    // Interrupts preempt each other, so they share one stack.
    const uint16_t lane = std::min(item.task, detail::first_interrupt_task);
    if (current_ == nullptr || lane != current_lane_) {
      current_ = &stacks_.try_emplace(lane, source_, tree_).first->second;
      current_lane_ = lane;
      const auto history = tree_.tasks.tasks().find(lane);
      const bool switched = history != tree_.tasks.tasks().end() && !item.in_interrupt();
      history_ = switched ? &history->second : nullptr;
    }
    if (!current_->in_order(time)) return false;
    const interval own = item.in_interrupt() || net.never_stops() ? time : net(time);
    current_->add(position, time, {own, history_ != nullptr ? history_->running(own) : own});
    return true;
  }

  void forget_stacks() {
    stacks_.clear();
    current_ = nullptr;
  }

  void set_aside(uint32_t position, const interval& time) {
    const event& item = source_.events[position];
    const bool dispatch = item.kind == event_kind::dispatch;
    const int64_t clock = dispatch ? int64_t{source_.dispatches[item.detail].agent} : -1;
    const uint32_t holder = axis_.logged_in(index_, position);
    if (time.place == placement::foreign_ticks) {
      tree_.parent[position] = holder;
    } else {
      off_axis_[{holder, item.run, clock}].push_back({time.start, time.end, position});
    }
  }

  // Events of one clock that were logged in one span nest among themselves, and what they cover is
  // not that span's own time. Those that start at 0 are bare durations.
  void nest_off_axis(uint32_t holder, std::vector<timed_position>& group) {
    std::sort(group.begin(), group.end());
    span_stack stack(source_, tree_);
    uint64_t covered = 0;
    uint64_t covered_from = UINT64_MAX;
    for (const auto& [start, end, position] : group) {
      if (source_.events[position].start == 0) {
        tree_.self[position] = end - start;
        add_saturating(covered, end - start);
      } else {
        stack.add(position, {start, end}, {{start, end}, {start, end}});
        if (start < covered_from) add_saturating(covered, std::min(end, covered_from) - start);
        covered_from = std::min(covered_from, start);
      }
      if (tree_.parent[position] == no_parent) tree_.parent[position] = holder;
    }
    // What took longer than the span cannot have run inside it.
    if (holder == no_parent) return;
    const interval time = axis_.of(index_, holder);
    if (covered > time.duration()) return;
    // They most likely ran while the task was switched out, which is left out already.
    const time_out out = tree_.tasks.time_out_of(source_.events[holder], time);
    covered -= std::min(covered, out.preempted + out.blocked);
    tree_.self[holder] -= std::min(covered, tree_.self[holder]);
  }

  const timeline& axis_;
  size_t index_;
  const trace& source_;
  nesting tree_;
  std::map<uint16_t, span_stack> stacks_;
  span_stack* current_ = nullptr;
  uint16_t current_lane_ = 0;
  const schedule::task_history* history_ = nullptr;  // of that lane
  // By the span that they were logged in, run and clock.
  std::map<std::tuple<uint32_t, uint32_t, int64_t>, std::vector<timed_position>> off_axis_;
};

}  // namespace

nesting nest(const timeline& axis, size_t trace_index, nesting room) {
  return nester(axis, trace_index, std::move(room)).run();
}

}  // namespace flatring::host
