// SPDX-License-Identifier: MIT
//
// What happened. An event is small and of one size; the rest of it is in a detail.
#pragma once

#include <cstdint>
#include <flatring/format/vocabulary.hpp>

#include "model/kinds.hpp"
#include "model/strings.hpp"

namespace flatring::host {

inline constexpr uint32_t no_detail = UINT32_MAX;

struct event {
  uint64_t start = 0;  // ticks of the trace's clock; of the agent's, if that has its own
  uint64_t end = 0;    // equals start where the kind has no duration
  string_id name = 0;  // as recorded: none on a delegate span; see label() in trace.hpp
  int32_t instruction = -1;
  int32_t chain = -1;
  uint32_t run = 0;             // index into trace::runs
  uint32_t detail = no_detail;  // index into the vector that the row of its kind names
  uint16_t task = 0;            // an interrupt from detail::first_interrupt_task up
  event_kind kind = event_kind::span;
  bool timed : 1 = true;         // false where the source holds no time for it
  bool given_times : 1 = false;  // the caller supplied the times: any order, perhaps another clock
  bool crosses_gap : 1 = false;  // events were lost while it ran
  // It lies outside the chosen part of the trace, and is kept only for the figures of what is
  // inside.
  bool context : 1 = false;

  bool has_duration() const { return traits_of(kind).has_duration; }
  bool in_interrupt() const { return task >= detail::first_interrupt_task; }
};
static_assert(sizeof(event) == 40, "ten million of these must fit the memory target");

}  // namespace flatring::host
