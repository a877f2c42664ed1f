// SPDX-License-Identifier: MIT
#include "formats/rocpd/write_extdata.hpp"

#include <cstring>
#include <tuple>

namespace flatring::host::rocpd {
namespace {

void add_value(event_extras& extras, const value_detail& value) {
  extras.delegate = value.delegate;
  extras.value_type = value.kind;
  extras.output = value.output;
  extras.output_index = value.output_index;
  extras.integer = value.integer;
  extras.real = value.real;
  for (const tensor& content : value.tensors) {
    tensor_extras& stored = extras.tensors.emplace_back();
    stored.type = content.type;
    stored.sizes = content.sizes;
    stored.strides = content.strides;
    if (content.quantized) {
      stored.scale = content.quantized->scale;
      stored.zero_point = content.quantized->zero_point;
    }
    if (content.digest) {
      stored.digest.resize(sizeof *content.digest);
      std::memcpy(stored.digest.data(), &*content.digest, stored.digest.size());
    }
  }
}

bool has_empty_annotation(const trace& source, const event& item) {
  const annotation* notes = detail_of<annotation>(source, item);
  return notes != nullptr && notes->empty();
}

event_extras extras_of(const trace& source, const event& item, const interval& time,
                       event_kind usual) {
  event_extras extras;
  extras.run = item.run < source.runs.size() ? source.runs[item.run].number : 0;
  extras.chain = item.chain;
  extras.instruction = item.instruction;
  if (item.kind != usual) extras.kind = traits_of(item.kind).name;
  extras.unnamed = item.name == 0;
  extras.annotated = has_empty_annotation(source, item);
  extras.untimed = !item.timed;
  extras.given_times = item.given_times;
  extras.crosses_gap = item.crosses_gap;
  if (time.place != placement::on_axis) extras.off_axis = {time.start, time.end};
  extras.foreign_ticks = time.place == placement::foreign_ticks;
  if (item.detail == no_detail) return extras;
  if (item.kind == event_kind::delegate || item.kind == event_kind::open_span) {
    extras.delegate = source.delegates[item.detail].id;
    extras.metadata = source.delegates[item.detail].metadata;
  } else if (item.kind == event_kind::allocation || item.kind == event_kind::deallocation) {
    extras.allocator = source.allocations[item.detail].allocator;
  } else if (item.kind == event_kind::value) {
    add_value(extras, source.values[item.detail]);
  }
  return extras;
}

auto common_fields(const event& item) {
  return std::tuple(item.run, item.instruction, item.chain, item.kind, item.name == 0,
                    bool{item.timed}, bool{item.given_times}, bool{item.crosses_gap});
}

}  // namespace

// Regions, dispatches and copies mostly have the extdata of the one before.
std::string_view extdata_writer::encode_event(const event& item, const interval& time,
                                              event_kind usual) {
  const bool plain = !has_empty_annotation(source_, item) && time.place == placement::on_axis &&
                     item.kind == usual && item.kind != event_kind::allocation &&
                     item.kind != event_kind::deallocation;
  if (!plain || last_event_ == nullptr || common_fields(*last_event_) != common_fields(item)) {
    const event_extras extras = extras_of(source_, item, time, usual);
    encode(extras);
    visit_detail(source_, item, [&]<class Detail>(const Detail& detail) {
      if constexpr (!has_columns<Detail>) encode(detailed_extras<Detail>{extras, detail});
    });
    if (plain) last_event_ = &item;
  }
  return json_.text();
}

trace_extras extras_of(const timeline& axis, size_t trace_index) {
  const trace& source = axis.traces()[trace_index];
  trace_extras extras{
      .version = extdata_version,
      .time_unit = unit_name(axis.unit()),
      .clock_hz = source.clock.hz,
      .delegate_hz = source.clock.delegate_hz,
      .agent_clocks = {},
      .source = source.source,
      .build_id = source.build_id,
      .node_id = source.system.node_id,
      .node_name = source.system.node_name,
      .process_id = source.system.process_id,
      .process_name = source.system.process_name,
      .core_syncs = source.clock.core_syncs,
      .health = source.health,
      .runs = source.runs,
      .instructions = {},
      .tasks = source.system.tasks,
      .lifetime = source.lifetime,
  };
  std::map<uint32_t, size_t> marks;
  for (const agent_sync& mark : source.clock.agent_syncs) ++marks[mark.agent];
  for (const auto& [id, about] : source.system.agents) {
    const size_t needed = about.clock_hz != 0 && axis.unit() == time_unit::ns ? 1 : 2;
    if (about.own_clock) extras.agent_clocks.push_back({id, about.clock_hz, marks[id] >= needed});
  }
  for (core_sync& mark : extras.core_syncs) mark.ticks = axis.at(trace_index, mark.ticks);
  for (run& item : extras.runs) {
    if (item.start) item.start = axis.at(trace_index, *item.start);
  }
  for (gap& missing : extras.health.gaps) {
    missing.start = axis.at(trace_index, missing.start);
    missing.end = axis.at(trace_index, missing.end);
  }
  const auto add_labels = [&](const instruction_labels& labels,
                              const std::optional<std::string>& run_name) {
    for (const auto& [place, label] : labels) {
      extras.instructions.push_back({place.first, place.second, label, run_name});
      for (const auto& [name, origins] : label.delegated) {
        extras.instructions.push_back({place.first, place.second, {}, run_name, name});
        extras.instructions.back().label.origins = origins;
      }
    }
  };
  add_labels(source.instructions, std::nullopt);
  for (const auto& [name, labels] : source.run_instructions)
    add_labels(labels, source.strings[name]);
  return extras;
}

}  // namespace flatring::host::rocpd
