// SPDX-License-Identifier: MIT
#include "formats/native/task_numbers.hpp"

#include <iterator>
#include <span>

namespace flatring::host {

using detail::subject;

void task_numbers::describe(const detail::description& item, string_id name) {
  statements_.push_back({item.what, item.id, name, static_cast<int32_t>(item.owner),
                         static_cast<uint32_t>(item.first), item.second});
}

void task_numbers::begin_page(const detail::page_header& page) {
  renumber_new_events();
  event_ = page.first_event;
  page_time_ = page.time;
}

void task_numbers::follow(const task_state_detail& state, string_id name, bool is_described) {
  renumber_new_events();
  apply_due_statements();
  if (state.change == task_change::ended) {
    holders_.try_emplace(state.subject, holder{state.subject}).first->second.has_ended = true;
  } else if (!is_described && state.change == task_change::created) {
    apply({subject::created_task, state.subject, name, state.priority, event_, page_time_});
  } else if (!is_described && state.change == task_change::idle) {
    apply({subject::idle_task, state.subject, 0, 0, event_, page_time_});
  }
}

void task_numbers::finish() {
  renumber_new_events();
  // Open spans come last, and belong to the task that had the number when they began.
  size_t first_open = target_.events.size();
  while (first_open != 0 && target_.events[first_open - 1].kind == event_kind::open_span) {
    has_events_.set(target_.events[--first_open].task);
  }
  while (applied_ != statements_.size()) apply(statements_[applied_++]);
  for (event& item : std::span(target_.events).subspan(first_open)) {
    const auto later = successors_.upper_bound({item.task, item.start});
    if (later != successors_.begin() && std::prev(later)->first.first == item.task) {
      item.task = std::prev(later)->second;
    }
  }
}

uint16_t task_numbers::task_of(uint16_t number) {
  const auto found = successors_.empty() ? holders_.end() : holders_.find(number);
  const uint16_t task = found != holders_.end() ? found->second.task : number;
  has_events_.set(task);
  return task;
}

void task_numbers::renumber_new_events() {
  for (; position_ < target_.events.size(); ++position_, ++event_) {
    event& item = target_.events[position_];
    if (item.kind == event_kind::open_span) continue;
    if (applied_ != statements_.size()) apply_due_statements();
    item.task = task_of(item.task);
    if (item.kind == event_kind::task_switch) {
      uint16_t& from = target_.switches[item.detail].from;
      from = task_of(from);
    } else if (item.kind == event_kind::task_state) {
      task_state_detail& state = target_.task_states[item.detail];
      state.subject = task_of(state.subject);
      if (state.holder >= 0) state.holder = task_of(static_cast<uint16_t>(state.holder));
    }
  }
  position_ = target_.events.size();
}

// Event numbers wrap, so the time decides for a statement that is long past.
void task_numbers::apply_due_statements() {
  while (applied_ != statements_.size()) {
    const statement& next = statements_[applied_];
    if (page_time_ <= next.time && static_cast<int32_t>(event_ - next.first_event) < 0) break;
    apply(next);
    ++applied_;
  }
}

task_facts& task_numbers::facts_of(uint16_t task, uint16_t number) {
  std::vector<task_facts>& all = target_.system.tasks;
  const auto [place, is_new] = facts_.try_emplace(task, all.size());
  if (is_new) all.push_back({task, number});
  return all[place->second];
}

void task_numbers::apply(const statement& said) {
  if (said.number >= detail::first_interrupt_task) {
    if (said.what == subject::thread) target_.system.threads[said.number] = said.name;
    return;
  }
  const auto number = static_cast<uint16_t>(said.number);
  holder& now = holders_.try_emplace(number, holder{number}).first->second;
  if (said.what == subject::idle_task) {
    facts_of(now.task, number).idle = true;
    return;
  }

  // Where the firmware says when it creates tasks, another name is only a renaming.
  const bool is_created = said.what == subject::created_task;
  const bool has_other_name = said.name != 0 && now.name != 0 && said.name != now.name;
  const bool is_another_task = now.has_ended || (now.was_created ? is_created : has_other_name);
  if (is_another_task) {
    while (spare_ != 0 && (has_events_[spare_] || holders_.contains(spare_))) --spare_;
    if (has_events_[now.task] && spare_ != 0)
      successors_[{number, said.time}] = now.task = spare_--;
    now = {now.task};
    target_.system.threads.erase(now.task);
    if (now.task != number || facts_.contains(now.task))
      facts_of(now.task, number) = {now.task, number};
  }
  if (said.name != 0 || !is_created) target_.system.threads[now.task] = now.name = said.name;
  if (is_created) {
    now.was_created = true;
    facts_of(now.task, number).priority = said.priority;
  }
}

}  // namespace flatring::host
