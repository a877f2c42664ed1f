// SPDX-License-Identifier: MIT
//
// The fields of each part of the trace model, in stored order, for packing and unpacking alike.
// Add a field only at the end of its list: readers skip what they do not know.
#pragma once

#include "model/trace.hpp"

namespace flatring::host::packed {

// Marks a number as a string id.
struct name {
  string_id& id;
};

// Marks a list or a map as one of string ids.
template <class Container>
struct names {
  Container& ids;
};
template <class Container>
names(Container&) -> names<Container>;

// Takes the calls of a list of named fields. Only their order is stored.
template <class Io>
struct by_position {
  Io& io;

  void operator()(const char* /*key*/, auto& member, int /*usual*/ = 0) { io(member); }
  void always(const char* /*key*/, auto& member) { io(member); }
  void address(const char* /*key*/, uint64_t& member) { io(member); }
  void name(const char* /*key*/, string_id& id) { io(packed::name{id}); }
  void names(const char* /*key*/, auto& ids) { io(packed::names{ids}); }
};

// For each type that lists its own fields. The others follow.
template <class Record>
void fields(auto& io, Record& it) {
  by_position<std::remove_reference_t<decltype(io)>> field{io};
  Record::fields(field, it);
}

void fields(auto& io, text_value& it) { io(name{it.text}); }
void fields(auto& io, argument& it) { io(name{it.name}, it.value); }
void fields(auto& io, annotation& it) { io(name{it.category}, it.correlation, it.arguments); }
void fields(auto& io, delegate_id& it) { io(it.number, name{it.text}); }
void fields(auto& io, delegate_detail& it) { io(it.id, it.metadata); }
void fields(auto& io, counter_sample& it) { io(it.counter, it.track, it.value); }
void fields(auto& io, extent& it) { io(it.x, it.y, it.z); }
void fields(auto& io, allocation_detail& it) { io(it.allocator, it.agent, it.size, it.address); }
void fields(auto& io, quantization& it) { io(it.scale, it.zero_point); }

void fields(auto& io, dispatch_detail& it) {
  io(it.agent, it.queue, it.stream, it.kernel_symbol, it.grid, it.workgroup, it.correlation,
     it.counters);
}

void fields(auto& io, copy_detail& it) {
  io(it.source_agent, it.destination_agent, it.queue, it.stream, it.source_address,
     it.destination_address, it.size, it.correlation);
}

void fields(auto& io, detail::tensor_digest& it) {
  io(it.checksum, it.nan_count, it.minimum, it.maximum, it.sum, it.sum_exponent, it.infinity_count);
}

void fields(auto& io, tensor& it) {
  io(it.type, it.contents, it.sizes, it.strides, it.quantized, it.digest);
  io.require(is_known(it.contents) && it.sizes.size() == it.strides.size());
  io.tensor_data(it);
}

void fields(auto& io, value_detail& it) {
  io(it.kind, it.output, it.output_index, it.delegate, it.integer, it.real, it.tensors);
  const size_t single = it.kind == value_kind::tensor ? 1 : 0;
  io.require(it.kind == value_kind::tensor_list ||
             (is_known(it.kind) && it.tensors.size() == single));
}

void fields(auto& io, event& it) {
  unsigned flags = (it.timed ? 1 : 0) | (it.given_times ? 2 : 0) | (it.crosses_gap ? 4 : 0);
  uint64_t duration = it.end - it.start;
  io(it.kind, flags, it.run, name{it.name}, it.chain, it.instruction, it.task, it.start, duration);
  if constexpr (std::remove_reference_t<decltype(io)>::unpacks) {
    it.timed = (flags & 1) != 0;
    it.given_times = (flags & 2) != 0;
    it.crosses_gap = (flags & 4) != 0;
    it.end = it.start + duration;
  }
}

void fields(auto& io, clock_change& it) { io(it.ticks, it.hz, it.sleep_ns); }
void fields(auto& io, agent_sync& it) { io(it.agent, it.ticks, it.agent_ticks); }
void fields(auto& io, core_sync& it) { io(it.id, it.ticks, it.number); }
void fields(auto& io, clock_description& it) {
  io(it.hz, it.changes, it.agent_syncs, it.core_syncs);
}

void fields(auto& io, agent& it) {
  io(name{it.name}, it.kind, it.own_clock, it.clock_hz);
  io.require(it.kind <= agent_kind::gpu);
}
void fields(auto& io, queue& it) { io(name{it.name}, it.agent); }
void fields(auto& io, code_object& it) { io(name{it.name}, it.agent, it.address, it.size); }
void fields(auto& io, kernel_symbol& it) { io(name{it.name}, it.code_object, it.address); }
void fields(auto& io, counter& it) { io(name{it.name}, name{it.unit}, it.agent); }
void fields(auto& io, track& it) { io(name{it.name}, it.task); }
void fields(auto& io, system_description& it) {
  io(it.node_id, name{it.node_name}, it.process_id, name{it.process_name}, names{it.threads},
     it.agents, it.queues, names{it.streams}, it.code_objects, it.kernel_symbols, it.counters,
     it.tracks, it.tasks);
}

void fields(auto& io, std::array<uint64_t, detail::status_count>& counts) {
  for (uint64_t& count : counts) io(count);
}
void fields(auto& io, trace& it) {
  io(it.build_id, it.clock, it.system, it.health, it.runs, it.lifetime);
}

}  // namespace flatring::host::packed
