// SPDX-License-Identifier: MIT
#include "reports/part/restate.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>

#include "reports/batch.hpp"
#include "reports/summary/memory.hpp"

namespace flatring::host {
namespace {

struct final_tasks {
  std::optional<uint16_t> current;
  std::map<uint16_t, const event*> blocked;  // every known task, and what blocked it or null
};

// A gap ends what is known, as it does in a schedule.
final_tasks final_tasks_of(const trace& source) {
  final_tasks tasks;
  const size_t first = source.health.gaps.empty() ? 0 : source.health.gaps.back().position;
  for (size_t position = first; position < source.events.size(); ++position) {
    const event& item = source.events[position];
    if (item.kind == event_kind::task_switch) {
      const uint16_t from = tasks.current.value_or(source.switches[item.detail].from);
      if (from != item.task) tasks.blocked[item.task] = nullptr;
      if (!tasks.current) tasks.blocked.try_emplace(from);
      tasks.current = item.task;
      continue;
    }
    if (!tasks.current && !item.in_interrupt() && !item.context) {
      tasks.blocked.try_emplace(*(tasks.current = item.task));
    }
    if (item.kind != event_kind::task_state) continue;
    const task_state_detail& state = source.task_states[item.detail];
    if (state.change == task_change::blocked) tasks.blocked[state.subject] = &item;
    if (state.change == task_change::ready) tasks.blocked[state.subject] = nullptr;
    if (state.change == task_change::ended) tasks.blocked.erase(state.subject);
  }
  // Nor does a schedule take main() to be waiting, once it has handed over to a scheduler.
  const auto resumes_main = [](const event& item) {
    return item.kind == event_kind::task_switch && item.task == 0;
  };
  if (!source.task_states.empty() && std::ranges::none_of(source.events, resumes_main)) {
    tasks.blocked.erase(0);
  }
  return tasks;
}

// Each task takes a turn of no length, in which it blocks if it was blocked.
void restate_tasks(const trace& source, uint64_t tick, trace& into) {
  if (source.switches.empty()) return;
  const final_tasks tasks = final_tasks_of(source);
  if (!tasks.current) return;
  uint16_t running = *tasks.current;
  const auto take_turn = [&](uint16_t task) {
    event turn;
    turn.kind = event_kind::task_switch;
    turn.task = task;
    into.add(turn, into.switches, {std::exchange(running, task)});
    const auto state = tasks.blocked.find(task);
    if (state != tasks.blocked.end() && state->second != nullptr) {
      copy_event(source, *state->second, into);
    }
  };
  for (const auto& [task, state] : tasks.blocked) {
    if (task != *tasks.current) take_turn(task);
  }
  take_turn(*tasks.current);
  for (event& item : into.events) item.start = item.end = tick;
}

void restate_memory(const trace& source, bool last_run_goes_on, trace& into) {
  struct final_memory {
    memory_step first;
    memory_step last;
    std::map<uint64_t, uint32_t> blocks;  // the live ones, by address
  };
  const memory_history history = replay_memory(source);
  std::map<uint32_t, final_memory> allocators;
  for (const memory_step& step : history.steps) {
    final_memory& state =
        allocators.try_emplace(step.allocator, final_memory{step, step, {}}).first->second;
    state.last = step;
    const event& item = source.events[step.position];
    const std::optional<uint64_t> address = source.allocations[item.detail].address;
    if (address && item.kind == event_kind::allocation) state.blocks[*address] = step.position;
    if (address && item.kind == event_kind::deallocation) state.blocks.erase(*address);
  }
  for (const auto& [allocator, state] : allocators) {
    event item = source.events[state.first.position];
    const auto add = [&, id = source.allocations[item.detail].allocator](event_kind kind,
                                                                         uint64_t size) {
      item.kind = kind;
      into.add(item, into.allocations, {id, 0, size, {}});
    };
    // A free of nothing says that the allocator is not one that starts anew with each run.
    if (history.allocators[allocator].unfreed) {
      add(event_kind::deallocation, 0);
    } else if (!last_run_goes_on ||
               source.events[state.last.position].run + 1 != source.runs.size()) {
      continue;
    }
    uint64_t without_address = state.last.in_use;
    for (const auto& [address, position] : state.blocks) {
      copy_event(source, source.events[position], into);
      without_address -= std::min(without_address, into.allocations.back().size);
    }
    if (without_address != 0) add(event_kind::allocation, without_address);
  }
}

}  // namespace

trace restate(const trace& source, uint64_t tick, bool last_run_goes_on) {
  trace result;
  restate_tasks(source, tick, result);
  restate_memory(source, last_run_goes_on, result);
  for (event& item : result.events) {
    item.context = true;
    item.run = 0;
  }
  return result;
}

}  // namespace flatring::host
