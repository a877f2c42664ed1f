// SPDX-License-Identifier: MIT
//
// The longest span of a name beside a typical one, and what the difference went to.
// Times are in the timeline's unit. Names are as recorded: escape them before showing them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/json.hpp"
#include "support/text_page.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

enum class cause_kind : uint8_t { own, child, task, interrupt, blocked };

// Something that time went to.
struct cause {
  cause_kind kind = cause_kind::own;
  std::string name;    // of the span, task, handler or object; "delay" for a wait without one
  std::string holder;  // of the object, where known
  uint64_t in_longest = 0;
  uint64_t in_typical = 0;

  uint64_t excess() const { return in_longest > in_typical ? in_longest - in_typical : 0; }
};

// As in the JSON's `kind`.
const char* name_of(cause_kind kind);

// What follows an amount of time: "waiting for mutex (held by logger)".
std::string phrase_of(const cause& item);

// A span, or a whole run.
struct occurrence {
  size_t trace_index = 0;
  uint32_t run = 0;               // an index into trace::runs
  uint32_t position = no_parent;  // in trace::events; none for a run
  uint16_t task = 0;
  interval time;
};

struct explained_span {
  std::string name;
  uint64_t count = 0;
  occurrence longest;
  occurrence typical;         // the one with the median duration
  std::vector<cause> causes;  // largest excess first; together they are the two durations
  bool has_switches = false;  // otherwise the time of other tasks counts as own
};

// Of the spans with that name or, where there are none, of the complete runs with it. Runs that a
// doubt bears on are left out, unless there are no others. Throws where nothing has the name.
explained_span explain(const timeline& axis, const std::string& name);

// A sentence for each span of that name that has not ended, and has outlasted the longest that has.
std::vector<std::string> open_for_longer(const timeline& axis, const explained_span& report);

// The longest complete run, beside the runs of its name. None where no trace has two runs.
std::optional<explained_span> explain_slowest_run(const timeline& axis);

// "infer took 67.5 ms in run 14, 30.0 ms more than ...: 27.8 ms waiting for ..., 2.0 ms lost to
// ..."
std::string explanation_sentence(const timeline& axis, const explained_span& report);

std::string explanation_text(const timeline& axis, const explained_span& report, text_page page);
std::string explanation_json(const timeline& axis, const explained_span& report);

}  // namespace flatring::host
