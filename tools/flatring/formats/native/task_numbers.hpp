// SPDX-License-Identifier: MIT
//
// Tells apart the tasks to which the firmware gave one number in turn, and fills in their names and
// facts. The first keeps the number in the model; later ones get unused numbers from 32767 down.
#pragma once

#include <bitset>
#include <cstdint>
#include <flatring/format/catalog.hpp>
#include <map>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

class task_numbers {
 public:
  explicit task_numbers(trace& target) : target_(target) {}

  // A description of a task. Give all of them, in the catalog's order, before the first page.
  void describe(const detail::description& item, string_id name);

  // The events that are added next are this page's.
  void begin_page(const detail::page_header& page);

  // Call it before a task_state event is added. `is_described` is true if a description says the
  // same, which then serves in its place.
  void follow(const task_state_detail& state, string_id name, bool is_described);

  void finish();

  // Events are taken out of the target between these two calls.
  void settle() { renumber_new_events(); }
  void resume() { position_ = target_.events.size(); }

 private:
  struct statement {
    detail::subject what;
    uint32_t number;
    string_id name;
    int32_t priority;
    uint32_t first_event;
    uint64_t time;
  };
  // The task that has a number at present.
  struct holder {
    uint16_t task = 0;
    string_id name = 0;
    bool was_created = false;
    bool has_ended = false;
  };

  void renumber_new_events();
  void apply_due_statements();
  void apply(const statement& said);
  uint16_t task_of(uint16_t number);
  task_facts& facts_of(uint16_t task, uint16_t number);

  trace& target_;
  std::vector<statement> statements_;
  size_t applied_ = 0;
  std::map<uint16_t, holder> holders_;                            // by the firmware's number
  std::map<std::pair<uint16_t, uint64_t>, uint16_t> successors_;  // by that and when they began
  std::map<uint16_t, size_t> facts_;        // by task: a place in system.tasks
  std::bitset<UINT16_MAX + 1> has_events_;  // by task
  uint16_t spare_ = detail::first_interrupt_task - 1;
  size_t position_ = 0;  // the first event that still has the firmware's numbers
  uint32_t event_ = 0;   // its number
  uint64_t page_time_ = 0;
};

}  // namespace flatring::host
