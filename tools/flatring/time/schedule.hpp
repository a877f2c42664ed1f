// SPDX-License-Identifier: MIT
//
// Who ran, who waited and for what, rebuilt from the task switches of one trace.
// Times are the timeline's. Nothing is assumed of the time in a gap.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "time/paused_clock.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

// A time in which a task, or an interrupt, had the processor.
struct turn {
  uint64_t start = 0;
  uint64_t end = 0;
  uint16_t task = 0;
  string_id handler = 0;  // of an interrupt: the name of its outermost span
};

// A time in which a task was switched out. One that is not blocked is ready, and was preempted.
struct task_wait {
  uint64_t start = 0;
  uint64_t end = 0;
  bool blocked = false;
  string_id object = 0;  // none for a delay
  int32_t holder = -1;   // the task that held the object, where known
  uint32_t run = 0;      // in which it blocked: an index into trace::runs
};

struct time_out {
  uint64_t preempted = 0;
  uint64_t blocked = 0;
};

class schedule {
 public:
  struct task_history {
    std::vector<task_wait> waits;  // in time order
    paused_clock switched_in;      // stands still between the task's turns
    paused_clock unblocked;
    paused_clock running;  // takes readings of uninterrupted(), and stands still between turns
  };

  schedule() = default;
  schedule(const timeline& axis, size_t trace_index);

  // True for a trace without task switches. All else is then empty too.
  bool empty() const { return turns_.empty(); }

  // Of tasks only, in time order. Interrupts happen inside them.
  const std::vector<turn>& turns() const { return turns_; }
  const std::map<uint16_t, task_history>& tasks() const { return tasks_; }
  const paused_clock& uninterrupted() const { return uninterrupted_; }

  // That of the event's task, or null where switches do not bear on the event: it is in an
  // interrupt, or the caller gave its times.
  const task_history* history_of(const event& item) const {
    if (item.given_times || tasks_.empty()) return nullptr;
    const auto found = tasks_.find(item.task);
    return found == tasks_.end() ? nullptr : &found->second;
  }

  // For how much of `time` the event's task was switched out.
  time_out time_out_of(const event& item, const interval& time) const {
    const task_history* history = history_of(item);
    if (history == nullptr) return {};
    const uint64_t blocked = history->unblocked.paused_in(time);
    return {history->switched_in.paused_in(time) - blocked, blocked};
  }

  // For how much of `time` the event's task had the processor, interrupts left out.
  uint64_t running_time(const event& item, const interval& time) const {
    const task_history* history = history_of(item);
    return (history == nullptr ? time : history->running(uninterrupted_(time))).duration();
  }

 private:
  std::vector<turn> turns_;
  std::map<uint16_t, task_history> tasks_;
  paused_clock uninterrupted_;
};

// The turns of tasks with those of interrupts cut into them, in time order and without overlap.
// Where there are no switches, only the interrupts' turns.
std::vector<turn> who_ran(const timeline& axis, size_t trace_index, const schedule& plan);

// Calls visit(item, start, end) for the part of each turn or wait that lies in `time`.
template <class Item>
void for_each_within(const std::vector<Item>& items, const interval& time, auto visit) {
  auto at = std::ranges::upper_bound(items, time.start, {}, &Item::end);
  for (; at != items.end() && at->start < time.end; ++at) {
    visit(*at, std::max(at->start, time.start), std::min(at->end, time.end));
  }
}

// What the scheduler said of a task, or null.
const task_facts* facts_of(const trace& source, int32_t task);

// A larger one is more urgent. 0 where the scheduler did not say.
inline int32_t priority_of(const trace& source, int32_t task) {
  const task_facts* facts = facts_of(source, task);
  return facts != nullptr ? facts->priority.value_or(0) : 0;
}

// "preempted", "delay", "blocked on queue" or "blocked on mutex, held by logger".
std::string describe_wait(const trace& source, const task_wait& wait);

}  // namespace flatring::host
