// SPDX-License-Identifier: MIT
#include "time/schedule.hpp"

#include <fmt/core.h>

#include <optional>
#include <tuple>
#include <utility>

namespace flatring::host {
namespace {

bool is_stamped_by_tracer(const event& item) { return item.timed && !item.given_times; }

// The time that the trace, or the chosen part of it, covers.
interval covered_time(const timeline& axis, size_t trace_index) {
  const trace& source = axis.traces()[trace_index];
  uint64_t first = UINT64_MAX;
  uint64_t last = 0;
  for (const event& item : source.events) {
    // A batch begins with switches that restate where the one before it ended.
    const bool restates = source.earlier_events != 0 && item.kind == event_kind::task_switch;
    if (!is_stamped_by_tracer(item) || (item.context && !restates)) continue;
    first = std::min(first, item.start);
    last = std::max(last, item.end);
  }
  return {axis.at(trace_index, std::min(first, last)), axis.at(trace_index, last)};
}

// Follows the switches and the states, in recorded order.
class schedule_follower {
 public:
  schedule_follower(const timeline& axis, size_t trace_index)
      : axis_(axis), index_(trace_index), source_(axis.traces()[trace_index]) {
    const interval covered = covered_time(axis, trace_index);
    end_ = covered.end;
    now_ = turn_start_ = covered.start;
    auto hole = source_.health.gaps.begin();
    for (size_t position = 0; position <= source_.events.size(); ++position) {
      for (; hole != source_.health.gaps.end() && hole->position <= position; ++hole) {
        forget_all(hole->start);
        turn_start_ = advance(hole->end);
      }
      if (position < source_.events.size()) follow(source_.events[position]);
    }
    now_ = end_;
    close_all();
  }

  std::vector<turn> turns;
  std::map<uint16_t, std::vector<task_wait>> waits;

 private:
  struct task_state {
    bool waiting = false;  // it is switched out, and `wait` has begun
    task_wait wait;        // while it runs: how it is about to wait
  };

  // Time never goes back here, whatever the clock did.
  uint64_t advance(uint64_t ticks) {
    return now_ = std::clamp(axis_.at(index_, ticks), now_, end_);
  }

  void follow(const event& item) {
    if (item.kind == event_kind::task_switch) {
      advance(item.end);
      return switch_tasks(source_.switches[item.detail].from, item.task);
    }
    const bool in_task = !item.in_interrupt() && item.kind != event_kind::open_span;
    if (!current_ && in_task && !item.context) current_ = item.task;
    if (item.kind != event_kind::task_state) return;
    advance(item.end);
    const task_state_detail& change = source_.task_states[item.detail];
    if (change.change == task_change::blocked) {
      set_wait(change.subject, {0, 0, true, item.name, change.holder, item.run});
    } else if (change.change == task_change::ready) {
      set_wait(change.subject, {});
    } else if (change.change == task_change::ended) {
      end_wait(change.subject);
      states_.erase(change.subject);
      if (current_ == change.subject) ended_ = current_;
    }
  }

  void switch_tasks(uint16_t from, uint16_t to) {
    from = current_.value_or(from);
    if (from == to) return;
    current_ = from;
    end_turn();
    if (std::exchange(ended_, std::nullopt) != from) begin_wait(states_[from]);
    end_wait(to);
    states_[to] = {};
    current_ = to;
    main_came_back_ |= to == 0;
  }

  void set_wait(uint16_t task, const task_wait& wait) {
    task_state& state = states_[task];
    const auto cause = [](const task_wait& it) {
      return std::tie(it.blocked, it.object, it.holder);
    };
    if (state.waiting && cause(state.wait) == cause(wait)) return;
    end_wait(task);
    state.wait = wait;
    if (current_ != task) begin_wait(state);
  }

  void begin_wait(task_state& state) const {
    state.waiting = true;
    state.wait.start = now_;
  }

  void end_wait(uint16_t task) {
    task_state& state = states_[task];
    state.wait.end = now_;
    if (std::exchange(state.waiting, false) && state.wait.start != now_) {
      waits[task].push_back(state.wait);
    }
  }

  void end_turn() {
    if (current_ && turn_start_ != now_) turns.push_back({turn_start_, now_, *current_});
    turn_start_ = now_;
  }

  void close_all() {
    // main() hands over to the scheduler for good, and is not waiting for its turn.
    if (!source_.task_states.empty() && !main_came_back_) states_.erase(0);
    end_turn();
    for (const auto& [task, state] : states_) end_wait(task);
  }

  void forget_all(uint64_t ticks) {
    advance(ticks);
    close_all();
    states_.clear();
    current_ = ended_ = std::nullopt;
  }

  const timeline& axis_;
  size_t index_;
  const trace& source_;
  uint64_t now_ = 0;
  uint64_t end_ = 0;
  uint64_t turn_start_ = 0;
  std::optional<uint16_t> current_;  // not known at first, nor after a gap
  std::optional<uint16_t> ended_;    // the current task, if it has ended
  bool main_came_back_ = false;
  std::map<uint16_t, task_state> states_;
};

std::vector<turn> interrupt_spans(const timeline& axis, size_t trace_index) {
  const std::vector<event>& events = axis.traces()[trace_index].events;
  std::vector<turn> spans;
  for (size_t position = 0; position < events.size(); ++position) {
    const event& item = events[position];
    if (!item.in_interrupt() || !item.has_duration() || !timed_here(item)) continue;
    const interval time = axis.of(trace_index, position);
    spans.push_back({time.start, time.end, item.task, item.name});
  }
  return spans;
}

// Gives each moment to the interrupt that began last.
std::vector<turn> innermost_interrupts(std::vector<turn> spans) {
  std::ranges::reverse(spans);  // of two with equal times, the one recorded later is the outer
  std::ranges::stable_sort(spans, [](const turn& first, const turn& second) {
    return std::tie(first.start, second.end) < std::tie(second.start, first.end);
  });
  std::vector<turn> turns;
  std::vector<turn> open;
  uint64_t now = 0;
  const auto run_until = [&](uint64_t time) {
    for (; !open.empty(); open.pop_back()) {
      const turn& top = open.back();
      const uint64_t end = std::min(top.end, time);
      if (end > now) turns.push_back({std::exchange(now, end), end, top.task, top.handler});
      if (top.end > time) break;
    }
    now = time;
  };
  for (const turn& span : spans) {
    run_until(span.start);
    const bool in_own_handler = !open.empty() && open.back().task == span.task;
    if (!in_own_handler || span.end > open.back().end) open.push_back(span);
  }
  run_until(UINT64_MAX);
  return turns;
}

}  // namespace

schedule::schedule(const timeline& axis, size_t trace_index) {
  if (axis.traces()[trace_index].switches.empty()) return;
  schedule_follower followed(axis, trace_index);
  turns_ = std::move(followed.turns);
  if (turns_.empty()) return;
  std::vector<interval> interrupts;
  for (const turn& span : interrupt_spans(axis, trace_index)) {
    interrupts.push_back({span.start, span.end});
  }
  uninterrupted_ = paused_clock(std::move(interrupts));

  std::map<uint16_t, std::vector<interval>> between_turns;
  const auto pauses_of = [&](uint16_t task) -> std::vector<interval>& {
    std::vector<interval>& pauses = between_turns[task];
    if (pauses.empty()) pauses.push_back({0, UINT64_MAX});
    return pauses;
  };
  for (const turn& own : turns_) {
    std::vector<interval>& pauses = pauses_of(own.task);
    pauses.back().end = own.start;
    pauses.push_back({own.end, UINT64_MAX});
  }
  for (const auto& [task, waits] : followed.waits) pauses_of(task);
  for (auto& [task, pauses] : between_turns) {
    task_history& history = tasks_[task];
    history.waits = std::move(followed.waits[task]);
    std::vector<interval> blocked;
    for (const task_wait& wait : history.waits) {
      if (wait.blocked) blocked.push_back({wait.start, wait.end});
    }
    history.unblocked = paused_clock(std::move(blocked));
    history.switched_in = paused_clock(pauses);
    for (interval& pause : pauses) pause = uninterrupted_(pause);
    history.running = paused_clock(std::move(pauses));
  }
}

std::vector<turn> who_ran(const timeline& axis, size_t trace_index, const schedule& plan) {
  std::vector<turn> interrupts = innermost_interrupts(interrupt_spans(axis, trace_index));
  if (plan.empty()) return interrupts;
  std::vector<turn> all;
  for (const turn& own : plan.turns()) {
    uint64_t now = own.start;
    for_each_within(interrupts, {own.start, own.end},
                    [&](const turn& handler, uint64_t start, uint64_t end) {
                      if (now != start) all.push_back({now, start, own.task});
                      all.push_back({start, end, handler.task, handler.handler});
                      now = end;
                    });
    if (now != own.end) all.push_back({now, own.end, own.task});
  }
  return all;
}

const task_facts* facts_of(const trace& source, int32_t task) {
  const auto found = std::ranges::find(source.system.tasks, task, &task_facts::task);
  return found == source.system.tasks.end() ? nullptr : &*found;
}

std::string describe_wait(const trace& source, const task_wait& wait) {
  if (!wait.blocked) return "preempted";
  if (wait.object == 0 && wait.holder < 0) return "delay";
  std::string text = wait.object == 0 ? "blocked" : "blocked on " + source.strings[wait.object];
  if (wait.holder < 0) return text;
  return fmt::format("{}, held by {}", text, task_name(source, static_cast<uint16_t>(wait.holder)));
}

}  // namespace flatring::host
