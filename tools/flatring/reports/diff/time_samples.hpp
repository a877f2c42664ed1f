// SPDX-License-Identifier: MIT
//
// The repeated measurements in two captures, by operator and by kind of run.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reports/diff/noise.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

// One name; and one instruction, if the name has the same instructions in both captures.
struct operator_key {
  std::string name;
  int32_t chain = -1;
  int32_t instruction = -1;
  bool foreign = false;  // in ticks of an unknown clock

  // NOLINTNEXTLINE(modernize-use-nullptr): the comparison with 0 is the compiler's own
  auto operator<=>(const operator_key&) const = default;
};

// The first two are self times, so a slow kernel does not also show in the spans around it.
struct operator_samples {
  samples per_call;
  samples per_run;      // of complete runs that the firmware began; none for interrupts
  samples outermost;    // the durations of the calls that no span holds; none for interrupts
  double duration = 0;  // of all calls, children included
  uint64_t calls_in_runs = 0;
  bool in_interrupt = false;
  bool has_children = false;
};

// The runs of one kind.
struct run_samples {
  samples self;        // of all spans, interrupts aside
  samples whole;       // from the run's start to the end of its last span
  samples interrupts;  // the time in handlers until the next run began
  std::set<std::string> span_names;
};

struct kind_samples {
  std::string last_name;  // in full
  run_samples complete;
  run_samples partial;  // events are missing, so each of these is the least that the run took
};

// The spans of one name, for telling a hang from a span that happens to be open.
struct open_samples {
  std::optional<double> longest_ended;
  std::optional<double> longest_open;
};

struct time_samples {
  std::map<operator_key, both<operator_samples>> operators;
  std::map<std::string, both<kind_samples>> kinds;  // by the runs' name less any trailing digits
  std::map<std::string, both<open_samples>> open;   // only the names that are open somewhere
  both<double> interrupt_share = {};                // of all the time that the capture covers
  bool several_tasks = false;
};

// True where a doubt bears on the durations in over half of the trace's runs. Otherwise the runs in
// doubt are left out of the samples.
bool is_mostly_doubted(const trace& source);

time_samples sample_times(const timeline& base, const timeline& changed);

}  // namespace flatring::host
