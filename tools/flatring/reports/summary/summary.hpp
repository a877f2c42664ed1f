// SPDX-License-Identifier: MIT
//
// Where the time and the memory went, as plain figures for any kind of report.
// Times are in the timeline's unit. Names are as recorded: escape them before showing them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/runs.hpp"
#include "model/verdict.hpp"
#include "reports/layers/layers.hpp"
#include "support/arithmetic.hpp"
#include "support/observer.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

// A figure for each complete run that has it.
struct run_spread {
  uint64_t runs = 0;
  uint64_t min = 0;
  uint64_t max = 0;
  std::optional<uint64_t> first = {};  // where no earlier run is lost or partial
  double mean = 0;
  double deviation = 0;  // the sample's standard deviation
};

// The spans of one name. Percentiles are by nearest rank.
struct summary_row {
  std::string name;
  uint64_t count = 0;
  uint64_t total = 0;  // a span inside another of its name adds nothing
  uint64_t self = 0;
  uint64_t preempted = 0;  // of `total`, as is `blocked`: its task was switched out
  uint64_t blocked = 0;
  double mean = 0;
  uint64_t min = 0;
  uint64_t p50 = 0;
  uint64_t p90 = 0;
  uint64_t p99 = 0;
  uint64_t max = 0;
  double error_percent = 0;   // of the percentiles, where a capture could be read only once
  run_spread per_run;         // of `total`
  bool has_children = false;  // then `self` is the time that no child accounts for
};

// The kernels of one name.
struct kernel_row {
  std::string name;
  uint64_t count = 0;
  uint64_t total = 0;
  uint64_t min = 0;
  uint64_t max = 0;

  double mean() const { return static_cast<double>(total) / static_cast<double>(count); }
};

struct time_breakdown {
  uint64_t total_kernel_time = 0;
  uint64_t total_memcpy_time = 0;
  uint64_t total_runtime = 0;
  std::optional<uint64_t> normalized_runtime;
  double kernel_percent = 0;
  double memcpy_percent = 0;
  double overhead_percent = 0;
  // Where there are task switches, these are no part of the overhead.
  uint64_t idle_time = 0;
  uint64_t other_time = 0;  // of interrupts, and of tasks that run no kernel

  uint64_t whole() const { return normalized_runtime.value_or(total_runtime); }
  uint64_t overhead() const {
    return saturate(wide_int{whole()} - total_kernel_time - total_memcpy_time - idle_time -
                    other_time);
  }
};

struct copy_row {
  std::string source;
  std::string destination;
  uint64_t count = 0;
  uint64_t bytes = 0;
  uint64_t time = 0;
};

// An agent that ran dispatches, over the runtime of the traces that have it.
struct agent_row {
  std::string name;
  uint64_t dispatches = 0;
  uint64_t busy = 0;
  uint64_t idle = 0;

  double idle_percent() const { return percent(idle, saturate(wide_int{idle} + busy)); }
};

// One counter: of the dispatches of one kernel and instruction, or sampled alone.
struct counter_row {
  std::string kernel;  // empty where it was sampled alone
  int32_t instruction = -1;
  std::string name;
  std::string unit = {};
  uint64_t count = 0;
  double sum = 0;
  double min = 0;
  double max = 0;
};

// Of a TFLite Micro arena, in bytes.
struct arena_parts {
  uint64_t capacity = 0;
  uint64_t planned = 0;
  uint64_t persistent = 0;
};

struct allocator_row {
  std::string name;
  uint64_t allocations = 0;
  uint64_t frees = 0;
  uint64_t bytes = 0;
  uint64_t peak = 0;
  std::optional<uint64_t> unfreed = {};  // not known without addresses or frees
  std::optional<uint64_t> extent = {};   // the highest end less the lowest address
  uint64_t lowest_address = 0;
  std::string peak_in = {};  // the layer that allocated at the peak, if one did
  std::optional<arena_parts> arena = {};
};

struct open_span_row {
  std::string name;
  std::string task;
  int32_t instruction = -1;
  size_t trace_index = 0;
  uint64_t start = 0;
  uint64_t age = 0;  // at the last time that the trace knows
};

// A task or an interrupt of a trace that has task switches.
struct task_row {
  uint16_t task = 0;
  std::string name;
  size_t trace_index = 0;
  uint64_t running = 0;
  double percent = 0;  // of the time for which the trace knows who ran
  uint64_t preempted = 0;
  uint64_t blocked = 0;
  bool idle = false;
  std::optional<int32_t> priority;
  std::optional<int32_t> stack_headroom;  // the least that was logged, in bytes
};

// The handlers of one name and interrupt. A period is from one start to the next.
struct interrupt_row {
  uint16_t task = 0;
  std::string name;
  size_t trace_index = 0;
  uint64_t count = 0;
  uint64_t periods = 0;  // none is taken across a gap
  uint64_t period_min = 0;
  uint64_t period_max = 0;
  double period_mean = 0;

  uint64_t jitter() const { return period_max - period_min; }
};

// A task's longest wait for an object that a less urgent task held.
struct inversion_row {
  std::string task;
  std::string holder;
  std::string object;
  bool priorities_known = false;
  uint64_t run = 0;
  uint64_t longest = 0;
  uint64_t holder_ran = 0;  // during that wait
  uint64_t count = 0;       // of the waits for that object and holder
};

struct fault_row {
  std::string name;
  std::string task;
  size_t trace_index = 0;
  uint64_t time = 0;
  uint64_t pc = 0;
  uint64_t lr = 0;
  uint32_t cause = 0;
  std::string function;  // from --elf, as is `caller`
  std::string caller;
};

// The verdict, whose sentences go on with what only the summary can tell.
struct health_report : verdict {
  uint64_t spans_across_gaps = 0;  // left out of all figures
  bool dead_clock = false;
};

struct summary {
  time_unit unit = time_unit::ticks;
  uint64_t events = 0;
  run_counts runs;
  uint64_t loading_runs = 0;              // they only loaded a model, and are not among `runs`
  uint64_t traced_time = 0;               // the sum of all rows' self time
  std::vector<summary_row> rows;          // largest self time first
  std::vector<summary_row> foreign_rows;  // in ticks of unknown clocks; no self time
  time_breakdown breakdown;
  std::vector<kernel_row> hotspots;     // the ten largest by name
  std::vector<layer_row> instructions;  // largest first; none where ids are serial numbers
  std::vector<copy_row> copies;
  std::vector<agent_row> agents;
  std::vector<counter_row> counters;
  std::vector<allocator_row> memory;
  std::vector<open_span_row> open_spans;  // outermost first
  std::vector<task_row> tasks;            // by trace, the busiest first
  std::vector<interrupt_row> interrupts;
  std::vector<inversion_row> inversions;
  std::vector<fault_row> faults;
  health_report health;
  std::vector<std::string> findings;  // whole sentences
};

summary summarize(const timeline& axis, observer& watcher = nobody);

// The one unit in which to print the summary's times.
time_scale scale_of(const summary& report);

// Says in plain sentences what stands out. docs/reference/cli.md lists the thresholds.
std::vector<std::string> findings_of(const summary& report);

}  // namespace flatring::host
