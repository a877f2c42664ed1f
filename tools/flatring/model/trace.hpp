// SPDX-License-Identifier: MIT
//
// The one model between all readers and all writers: what one tracer recorded in one boot.
// Each fields() is a stored list, as details.hpp describes.
#pragma once

#include <array>
#include <cstdint>
#include <flatring/format/vocabulary.hpp>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/doubts.hpp"
#include "model/events.hpp"
#include "model/lifetime.hpp"
#include "model/strings.hpp"
#include "model/system.hpp"
#include "support/bytes.hpp"

namespace flatring::host {

// An ETDump block.
struct run {
  uint64_t number = 0;  // counted from 0, lost runs included
  string_id name = 0;
  int32_t bundled_input = -1;
  bool partial = false;                          // some of its events were lost
  std::vector<string_id> allocators;             // the name of id 1 first
  std::optional<uint64_t> start = std::nullopt;  // in ticks; none where the input does not say

  static void fields(auto& field, auto& it) {
    field("number", it.number);
    field.name("name", it.name);
    field("bundled_input", it.bundled_input, -1);
    field("partial", it.partial);
    field.names("allocators", it.allocators);
    field("start", it.start);
  }
};

// Where events are missing: between these ticks, just before events[position].
struct gap {
  size_t position = 0;
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t events = 0;  // 0 is unknown

  static void fields(auto& field, auto& it) {
    field("position", it.position);
    field("start", it.start);
    field("end", it.end);
    field("events", it.events);
  }
};

// A stretch of the input that could not be used.
struct damage {
  uint64_t offset = 0;
  uint64_t size = 0;
  std::string cause;

  static void fields(auto& field, auto& it) {
    field("offset", it.offset);
    field("size", it.size);
    field("cause", it.cause);
  }
};

// The stretch at the end of a trace in which the ring never emptied.
struct slow_link {
  uint64_t carried = 0;  // events
  uint64_t lost = 0;
  double seconds = 0;  // 0 is unknown

  static void fields(auto& field, auto& it) {
    field("carried", it.carried);
    field("lost", it.lost);
    field("seconds", it.seconds);
  }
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
  std::vector<doubt> doubts;          // see add_doubt() in verdict.hpp
  bool checked = false;               // a checksum covered every byte that the trace was read from
  // Only in a part of a trace with gaps. It has carried nothing where the link was fast enough.
  std::optional<slow_link> link_of_whole;

  uint64_t lost() const;

  static void fields(auto& field, auto& it) {
    field("status_counts", it.counts);
    field("lost_in_transit", it.lost_in_transit);
    field("event_ring_bytes", it.event_ring_bytes);
    field("needed_ring_bytes", it.needed_ring_bytes);
    field("tensor_ring_bytes", it.tensor_ring_bytes);
    field("gaps", it.gaps);
    field("damaged", it.damaged);
    field("warnings", it.warnings);
    field("doubts", it.doubts);
    field("checked", it.checked);
    field("link_of_whole", it.link_of_whole);
  }
};

// An operator of the program that a model was exported from.
struct source_operator {
  std::string name;
  std::string module;
  std::string source_line;  // "file:line"
};

// What a model's files say of one instruction.
struct instruction_label {
  std::string operator_name;
  std::string backend;
  std::vector<std::vector<int64_t>> shapes;  // of the inputs, then of the outputs
  std::string layer = {};
  std::string dtype = {};             // of the first output
  std::optional<uint64_t> macs = {};  // of one call, where they are known
  uint64_t live_bytes = 0;            // of the activations that exist while it runs; 0 is unknown
  std::vector<source_operator> origins = {};
  // The origins of the events that a delegate logs, by their label().
  std::map<std::string, std::vector<source_operator>> delegated = {};
};

// By chain and instruction.
using instruction_labels = std::map<std::pair<int32_t, int32_t>, instruction_label>;

enum class trace_format : uint8_t { etdump, stream, ram_image, rocpd };

// One of the dumps, images and streams that a trace was joined from.
struct trace_piece {
  std::string source;
  size_t position = 0;  // in trace::events, of its first event that no earlier piece holds
  trace_health health;  // its share of the losses, gaps and damage
};

struct trace : event_details {
  std::string source;  // the file, and which trace of it where it holds several
  trace_format format = trace_format::etdump;
  byte_buffer build_id;
  string_pool strings;
  clock_description clock;
  system_description system;
  trace_health health;
  std::optional<lifetime_statistics> lifetime;
  instruction_labels instructions;
  // In place of those, by the name of the run, where runs of different names hold different models.
  std::map<string_id, instruction_labels> run_instructions;

  std::vector<trace_piece> pieces;  // in order; none unless several were joined
  // Of a capture that is read in batches: the events before those that `events` holds now.
  uint64_t earlier_events = 0;
  bool follows_sent_events = false;  // a stream or a dump took events before this capture

  std::vector<run> runs;
  std::vector<event> events;  // as recorded: a span stands where it ended, after its children
  // Appends an event with its detail, as in add(item, delegates, {...}).
  template <class Detail>
  void add(event item, std::vector<Detail>& details, Detail content) {
    item.detail = static_cast<uint32_t>(details.size());
    details.push_back(std::move(content));
    events.push_back(item);
  }
};

// Hands out the details of delegate events. Those without metadata share one for each id.
class delegate_pool {
 public:
  uint32_t index_in(trace& target, delegate_id id, byte_view metadata);

 private:
  std::unordered_map<uint64_t, uint32_t> shared_;
};

// Calls visit(detail) if the event has one.
void visit_detail(const trace& source, const event& item, auto visit) {
  if (item.detail == no_detail) return;
  visit_row(item.kind, [&](kind_traits, auto details) { visit((source.*details)[item.detail]); });
}

// The event's detail if it has one of that type, or else null.
template <class Detail>
const Detail* detail_of(const trace& source, const event& item) {
  const Detail* found = nullptr;
  visit_detail(source, item, [&]<class Own>(const Own& detail) {
    if constexpr (std::is_same_v<Own, Detail>) found = &detail;
  });
  return found;
}

// The name of the piece that events[position] came from, or else that of the trace.
const std::string& source_of(const trace& source, size_t position);

// The event's delegate id, or null.
const delegate_id* delegate_of(const trace& source, const event& item);

// What to call an event: its name, its delegate id, or else its kind. Never empty.
std::string label(const trace& source, const event& item);

// What the model says of the event's instruction, or null.
const instruction_label* model_label(const trace& source, const event& item);

// The described name, or one made from the id.
std::string task_name(const trace& source, uint16_t task);
std::string agent_name(const trace& source, uint32_t id);
std::string counter_name(const trace& source, uint32_t id);

// Sets event::crosses_gap from health.gaps. Readers call it last.
void mark_spans_across_gaps(trace& target);

}  // namespace flatring::host
