// SPDX-License-Identifier: MIT
//
// What the firmware said about its system and its clocks. All of it is optional.
// The firmware chooses the ids; each kind has its own.
#pragma once

#include <cstdint>
#include <flatring/format/vocabulary.hpp>
#include <map>
#include <optional>
#include <vector>

#include "model/strings.hpp"

namespace flatring::host {

// Agent 0 is the core that recorded the trace.
struct agent {
  string_id name = 0;
  agent_kind kind = agent_kind::cpu;
  bool own_clock = false;  // its dispatches carry ticks of that clock
  uint64_t clock_hz = 0;   // of its own clock; 0 is unknown
};

struct queue {
  string_id name = 0;
  uint32_t agent = 0;
};

struct code_object {
  string_id name = 0;
  uint32_t agent = 0;
  uint64_t address = 0;
  uint64_t size = 0;
};

struct kernel_symbol {
  string_id name = 0;
  uint32_t code_object = 0;
  uint64_t address = 0;
};

struct counter {
  string_id name = 0;
  string_id unit = 0;
  uint32_t agent = 0;
};

struct track {
  string_id name = 0;
  uint16_t task = 0;
};

// What a scheduler said of a task. Unlike its events, this outlasts overwriting.
struct task_facts {
  uint16_t task = 0;    // as in event::task
  uint16_t number = 0;  // the firmware's. It differs from `task` where the number was reused
  std::optional<int32_t> priority = std::nullopt;
  bool idle = false;

  static void fields(auto& field, auto& it) {
    field.always("task", it.task);
    field.always("number", it.number);
    field("priority", it.priority);
    field("idle", it.idle);
  }
};

struct system_description {
  uint32_t node_id = 0;
  string_id node_name = 0;
  uint32_t process_id = 0;
  string_id process_name = 0;
  std::map<uint32_t, string_id> threads;  // by event::task
  std::map<uint32_t, agent> agents;
  std::map<uint32_t, queue> queues;
  std::map<uint32_t, string_id> streams;
  std::map<uint32_t, code_object> code_objects;
  std::map<uint32_t, kernel_symbol> kernel_symbols;
  std::map<uint32_t, counter> counters;
  std::map<uint32_t, track> tracks;
  std::vector<task_facts> tasks;  // at most one for each task
};

// At `ticks`, the clock stood still for `sleep_ns` and went on at `hz`.
struct clock_change {
  uint64_t ticks = 0;
  uint64_t hz = 0;
  uint64_t sleep_ns = 0;
};

// The agent's own clock read `agent_ticks` when the trace's read `ticks`.
struct agent_sync {
  uint32_t agent = 0;
  uint64_t ticks = 0;
  uint64_t agent_ticks = 0;
};

// Marks with the same id in different traces are the same moment.
struct core_sync {
  uint32_t id = 0;
  uint64_t ticks = 0;
  uint32_t number = 0;  // how many marks of any kind the tracer had recorded before it
};

struct clock_description {
  uint64_t hz = 0;           // before the first change; 0 is unknown
  uint64_t delegate_hz = 0;  // of delegate events with given times, where the user stated it
  std::vector<clock_change> changes;  // in time order
  std::vector<agent_sync> agent_syncs;
  std::vector<core_sync> core_syncs;
};

}  // namespace flatring::host
