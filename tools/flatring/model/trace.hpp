// SPDX-License-Identifier: MIT
//
// The one model between all readers and all writers: what one tracer recorded in one boot.
#pragma once

#include <array>
#include <cstdint>
#include <flatring/format/vocabulary.hpp>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "model/events.hpp"
#include "model/strings.hpp"
#include "model/system.hpp"
#include "support/bytes.hpp"

namespace flatring::host {

// An ETDump block.
struct run {
  uint64_t number = 0;  // counted from 0, lost runs included
  string_id name = 0;
  int32_t bundled_input = -1;
  bool partial = false;               // some of its events were lost
  std::vector<string_id> allocators;  // the name of id 1 first
};

// Where events are missing: between these ticks, just before events[position].
struct gap {
  size_t position = 0;
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t events = 0;  // 0 is unknown
};

// A stretch of the input that could not be used.
struct damage {
  uint64_t offset = 0;
  uint64_t size = 0;
  std::string cause;
};

struct trace_health {
  // What the device counted, by status. UINT32_MAX is a count that stopped there.
  std::array<uint64_t, detail::status_count> counts{};
  uint64_t lost_in_transit = 0;    // recorded, but in damaged or missing input
  uint64_t event_ring_bytes = 0;   // 0 is unknown
  uint64_t needed_ring_bytes = 0;  // an event ring that would have lost nothing; 0 is unknown
  uint64_t tensor_ring_bytes = 0;
  std::vector<gap> gaps;
  std::vector<damage> damaged;
  std::vector<std::string> warnings;  // whole sentences

  uint64_t lost() const;
};

// What a .pte file says of one instruction.
struct instruction_label {
  std::string operator_name;
  std::string backend;
  std::vector<std::vector<int64_t>> shapes;
};

enum class trace_format : uint8_t { etdump, stream, ram_image, rocpd };

struct trace {
  std::string source;  // the file, and which trace of it where it holds several
  trace_format format = trace_format::etdump;
  byte_buffer build_id;
  string_table strings;
  clock_description clock;
  system_description system;
  trace_health health;
  std::map<std::pair<int32_t, int32_t>, instruction_label> instructions;  // by chain, instruction

  std::vector<run> runs;
  std::vector<event> events;  // as recorded: a span stands where it ended, after its children
  std::vector<annotation> annotations;
  std::vector<delegate_detail> delegates;
  std::vector<dispatch_detail> dispatches;
  std::vector<copy_detail> copies;
  std::vector<allocation_detail> allocations;
  std::vector<value_detail> values;
  std::vector<counter_sample> samples;

  // Appends an event with its detail, as in add(item, delegates, {...}).
  template <class Detail>
  void add(event item, std::vector<Detail>& details, Detail content) {
    item.detail = static_cast<uint32_t>(details.size());
    details.push_back(std::move(content));
    events.push_back(item);
  }
};

// The event's delegate id, or null.
const delegate_id* delegate_of(const trace& source, const event& item);

// What to call an event: its name, its delegate id, or else its kind. Never empty.
std::string label(const trace& source, const event& item);

// The described name, or one made from the id.
std::string task_name(const trace& source, uint16_t task);
std::string agent_name(const trace& source, uint32_t id);
std::string counter_name(const trace& source, uint32_t id);

// Sets event::crosses_gap from health.gaps. Readers call it last.
void mark_spans_across_gaps(trace& target);

}  // namespace flatring::host
