// SPDX-License-Identifier: MIT
//
// Configs for a scheduler's hooks, and decoded events as lines that a test can compare.
#pragma once

#include <string>
#include <vector>

#include "recording.hpp"

namespace scheduled {

using flatring::status;
using flatring::host::event;
using recording::true_time;
namespace host = flatring::host;

struct wide : flatring::default_config {
  using port = recording::port<32, true>;
  static constexpr size_t event_bytes = 2048;
  static constexpr size_t max_names = 64;
  static constexpr size_t max_descriptions = 24;
  static constexpr size_t max_nested_interrupts = 3;
};

struct narrow : wide {
  using port = recording::port<24, true>;
  static constexpr size_t max_open_spans = 8;
};

// One line for each event, with tasks by their names.
inline std::string line(std::string_view what, std::string_view task, uint64_t start,
                        uint64_t end) {
  return std::string(what) + " in " + std::string(task) + " " + std::to_string(start) + "-" +
         std::to_string(end);
}

inline std::vector<std::string> lines_of(const host::trace& found) {
  const auto task = [&](int32_t number) {
    return number >= 0x8000 ? "irq" + std::to_string(number - 0x8000)
                            : host::task_name(found, static_cast<uint16_t>(number));
  };
  std::vector<std::string> lines;
  for (const event& item : found.events) {
    std::string what = found.strings[item.name];
    if (const auto* change = host::detail_of<host::switch_detail>(found, item)) {
      what = "from " + task(change->from);
    } else if (const auto* state = host::detail_of<host::task_state_detail>(found, item)) {
      what.insert(0, std::string(host::name_of(state->change)) + " " + task(state->subject) + " ");
      if (state->holder >= 0) what += " of " + task(state->holder);
      if (state->priority != 0) what += " at " + std::to_string(state->priority);
      if (state->stack_headroom >= 0) what += std::to_string(state->stack_headroom);
    } else if (const auto* fault = host::detail_of<host::fault_detail>(found, item)) {
      what = "fault " + std::to_string(fault->pc + fault->lr + fault->cause);
    }
    lines.push_back(line(what, task(item.task), item.start, item.end));
  }
  return lines;
}

}  // namespace scheduled
