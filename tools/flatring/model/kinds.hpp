// SPDX-License-Identifier: MIT
//
// The kinds of event, one row each. CONTRIBUTING.md says how to add one.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "model/details.hpp"

namespace flatring::host {

// ETDumps store these numbers and databases store the rows' names, so neither may ever change.
enum class event_kind : uint8_t {
  span = 0,
  delegate = 1,
  dispatch = 2,  // its name is the kernel's
  copy = 3,
  open_span = 4,  // its end is the last time that the trace knows
  instant = 5,
  allocation = 6,  // its name is the allocator's
  deallocation = 7,
  value = 8,
  counter = 9,
  task_switch = 10,  // its task is the one that runs from then on
  task_state = 11,   // its name is that of a created task, or of the object that blocks one
  fault = 12,
};

struct kind_traits {
  std::string_view name;         // empty for a number that is no kind
  std::string_view unnamed;      // what to call an event that has no name
  bool has_duration = false;     // it counts in the statistics of time
  bool is_drawn = false;         // on a timeline, as a slice or a point
  bool has_instruction = false;  // its chain and instruction are shown even where they are -1
  bool needs_detail = false;
};

namespace kind_is {
inline constexpr unsigned timed = 1;
inline constexpr unsigned drawn = 2;
inline constexpr unsigned at_instruction = 4;
inline constexpr unsigned detailed = 8;
}  // namespace kind_is

// Calls visit(traits, details) with the kind's row, where `details` points to the member of
// event_details that its events index. Does nothing for a number that is no kind.
constexpr void visit_row(event_kind kind, auto visit) {
  using namespace kind_is;
  using all = event_details;
  const auto row = [&](std::string_view name, std::string_view unnamed, unsigned is, auto details) {
    visit(kind_traits{name, unnamed, (is & timed) != 0, (is & drawn) != 0,
                      (is & at_instruction) != 0, (is & detailed) != 0},
          details);
  };
  constexpr unsigned work = timed | drawn | at_instruction;

// A kind without its row does not compile, whatever the build's warning flags.
#pragma GCC diagnostic push
#pragma GCC diagnostic error "-Wswitch"
  switch (kind) {
    case event_kind::span: return row("span", "(unnamed)", work, &all::annotations);
    case event_kind::delegate:
      return row("delegate", "(unnamed)", work | detailed, &all::delegates);
    case event_kind::dispatch:
      return row("dispatch", "dispatch", work | detailed, &all::dispatches);
    case event_kind::copy: return row("copy", "copy", work | detailed, &all::copies);
    case event_kind::open_span:
      return row("open_span", "(unnamed)", drawn | at_instruction, &all::delegates);
    case event_kind::instant: return row("instant", "instant", drawn, &all::annotations);
    case event_kind::allocation: return row("allocation", "allocator", detailed, &all::allocations);
    case event_kind::deallocation:
      return row("deallocation", "allocator", detailed, &all::allocations);
    case event_kind::value: return row("value", "value", at_instruction | detailed, &all::values);
    case event_kind::counter: return row("counter", "counter", detailed, &all::samples);
    case event_kind::task_switch:
      return row("task_switch", "task switch", detailed, &all::switches);
    case event_kind::task_state:
      return row("task_state", "task state", detailed, &all::task_states);
    case event_kind::fault: return row("fault", "fault", drawn | detailed, &all::faults);
  }
#pragma GCC diagnostic pop
}

inline constexpr auto traits_by_number = [] {
  std::array<kind_traits, UINT8_MAX + 1> all{};
  for (size_t number = 0; number < all.size(); ++number) {
    visit_row(static_cast<event_kind>(number), [&](kind_traits row, auto) { all[number] = row; });
  }
  return all;
}();

constexpr const kind_traits& traits_of(event_kind kind) {
  return traits_by_number[static_cast<uint8_t>(kind)];
}

constexpr std::optional<event_kind> kind_named(std::string_view name) {
  for (size_t number = 0; number < traits_by_number.size() && !name.empty(); ++number) {
    if (traits_by_number[number].name == name) return static_cast<event_kind>(number);
  }
  return std::nullopt;
}

}  // namespace flatring::host
