// SPDX-License-Identifier: MIT
//
// What rocpd has no column for. It is stored as JSON in the rows' `extdata`, but never in an
// agent's or an event's: AMD's converters take those for structures of their own.
//
// Each fields() names a record's keys once, for the writer and the reader. A key is left out where
// it has its usual value, and readers pass over keys that they do not know. Add keys; change none.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host::rocpd {

inline constexpr uint32_t extdata_version = 1;

// By agent_kind.
inline constexpr std::array<std::string_view, 4> agent_kind_names = {"cpu", "dsp", "npu", "gpu"};

// By the alternative of argument::value.
inline constexpr std::array<std::string_view, 5> argument_types = {"int64_t", "uint64_t", "double",
                                                                   "bool", "const char*"};

struct tensor_extras {
  dtype type = dtype::uint8;
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;
  double scale = 0;  // 0 where it is not quantized
  int32_t zero_point = 0;
  byte_buffer digest;
};

// Of a row of region, kernel_dispatch, memory_copy, memory_allocate or sample.
struct event_extras {
  uint64_t run = 0;
  int32_t chain = 0;
  int32_t instruction = -1;
  std::string_view kind;  // where the table does not tell
  delegate_id delegate;
  byte_buffer metadata;
  int32_t allocator = 0;
  bool unnamed = false;    // the row's name was made up
  bool annotated = false;  // it has an annotation, with nothing in it
  bool untimed = false;
  bool given_times = false;
  bool crosses_gap = false;
  std::vector<uint64_t> off_axis;  // start and end, where the columns cannot hold the true ones
  bool foreign_ticks = false;      // those count a clock of unknown rate

  value_kind value_type = value_kind::null;
  bool output = false;
  int32_t output_index = -1;
  int64_t integer = 0;
  double real = 0;
  std::vector<tensor_extras> tensors;
};

// Of a row of pmc_event, whose REAL value can hold neither a type nor all 64 bits.
struct counter_extras {
  bool real = false;
  int64_t integer = 0;  // only where the column has rounded it
};

// Of a row that describes a part of the system.
struct part_extras {
  uint32_t id = 0;         // the firmware's
  bool described = false;  // false where events only refer to it
  uint32_t parent = 0;     // the firmware's id of its agent, code object or task
};

struct labelled_instruction {
  int32_t chain = 0;
  int32_t instruction = 0;
  instruction_label label;
  std::optional<std::string> run_name = {};  // where it holds only for the runs of that name
  std::string event_name = {};  // where the label holds only the origins of this delegate event
};

// An agent's clock of its own.
struct agent_clock {
  uint32_t agent = 0;
  uint64_t hz = 0;
  bool aligned = false;  // sync marks put its times on the axis
};

// Of a row of info_process, which stands for one trace. Its times are as in the columns.
struct trace_extras {
  uint32_t version = 0;
  std::string time_unit;  // "ns" or "ticks"
  uint64_t clock_hz = 0;  // of the recording
  uint64_t delegate_hz = 0;
  std::vector<agent_clock> agent_clocks;
  std::string source;
  byte_buffer build_id;
  uint32_t node_id = 0;
  string_id node_name = 0;
  uint32_t process_id = 0;
  string_id process_name = 0;
  std::vector<core_sync> core_syncs;
  trace_health health;
  std::vector<run> runs;
  std::vector<labelled_instruction> instructions;
  std::vector<task_facts> tasks;
  std::optional<lifetime_statistics> lifetime;
};

// The key that marks a process as ours.
struct process_extras {
  trace_extras flatring;
};

template <class Record, class Wanted>
concept is = std::same_as<std::remove_const_t<Record>, Wanted>;

template <class T>
concept is_optional = is<T, std::optional<typename T::value_type>>;

// The lists follow model/details.hpp. This one serves each type that has its own.
template <class Field, class Record>
requires requires(Field& field, Record& item) { Record::fields(field, item); }
void fields(Field& field, Record& item) { Record::fields(field, item); }

void fields(auto& field, is<tensor_extras> auto& item) {
  field.always("dtype", item.type);
  field.always("sizes", item.sizes);
  field("strides", item.strides);
  field("scale", item.scale);
  field("zero_point", item.zero_point);
  field("digest", item.digest);
}

void fields(auto& field, is<event_extras> auto& item) {
  field.always("run", item.run);
  field("chain", item.chain);
  field("instruction", item.instruction, -1);
  field("kind", item.kind);
  field("delegate_id", item.delegate.number, -1);
  field.name("delegate_name", item.delegate.text);
  field("metadata", item.metadata);
  field("allocator", item.allocator);
  field("unnamed", item.unnamed);
  field("annotated", item.annotated);
  field("untimed", item.untimed);
  field("given_times", item.given_times);
  field("crosses_gap", item.crosses_gap);
  field("off_axis", item.off_axis);
  field("foreign_ticks", item.foreign_ticks);
  field("value_type", item.value_type);
  field("output", item.output);
  field("output_index", item.output_index, -1);
  field("integer", item.integer);
  field("real", item.real);
  field("tensors", item.tensors);
}

// True for the details that rocpd has columns for, or event_extras has members for.
template <class Detail>
concept has_columns = is<Detail, annotation> || is<Detail, delegate_detail> ||
    is<Detail, dispatch_detail> || is<Detail, copy_detail> || is<Detail, allocation_detail> ||
    is<Detail, value_detail> || is<Detail, counter_sample>;

// Any other detail is an object in its event's extdata.
template <class Detail>
struct detailed_extras {
  event_extras common;
  Detail detail;

  static void fields(auto& field, auto& item) {
    rocpd::fields(field, item.common);
    field.always("detail", item.detail);
  }
};

void fields(auto& field, is<counter_extras> auto& item) {
  field("real", item.real);
  field("integer", item.integer);
}

void fields(auto& field, is<part_extras> auto& item) {
  field("id", item.id);
  field("described", item.described);
  field("parent", item.parent);
}

void fields(auto& field, is<source_operator> auto& item) {
  field("name", item.name);
  field("module", item.module);
  field("source_line", item.source_line);
}

void fields(auto& field, is<labelled_instruction> auto& item) {
  field("chain", item.chain);
  field("instruction", item.instruction);
  field("operator", item.label.operator_name);
  field("backend", item.label.backend);
  field("shapes", item.label.shapes);
  field("layer", item.label.layer);
  field("dtype", item.label.dtype);
  field("macs", item.label.macs);
  field("activation_bytes", item.label.live_bytes);
  field("origins", item.label.origins);
  field("run_name", item.run_name);
  field("event_name", item.event_name);
}

void fields(auto& field, is<agent_clock> auto& item) {
  field("agent", item.agent);
  field("hz", item.hz);
  field("aligned", item.aligned);
}

void fields(auto& field, is<core_sync> auto& item) {
  field("id", item.id);
  field("time", item.ticks);
  field("number", item.number);
}

void fields(auto& field, is<trace_extras> auto& item) {
  field("version", item.version);
  field("time_unit", item.time_unit);
  field("clock_hz", item.clock_hz);
  field("delegate_hz", item.delegate_hz);
  field("agent_clocks", item.agent_clocks);
  field("source", item.source);
  field("build_id", item.build_id);
  field("node_id", item.node_id);
  field.name("node_name", item.node_name);
  field("process_id", item.process_id);
  field.name("process_name", item.process_name);
  field("sync_marks", item.core_syncs);
  trace_health::fields(field, item.health);
  field("runs", item.runs);
  field("instructions", item.instructions);
  field("tasks", item.tasks);
  field("lifetime", item.lifetime);
}

void fields(auto& field, is<process_extras> auto& item) { field.always("flatring", item.flatring); }

}  // namespace flatring::host::rocpd
