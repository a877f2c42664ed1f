// SPDX-License-Identifier: MIT
//
// What each kind of event holds beyond its name, its place and its times.
//
// The details of the first release have a hand-written encoding in each format. Any other lists its
// fields once, and every format stores, loads and shows it through that list:
//
//   static void fields(auto& field, auto& it) {
//     field("holder", it.holder, -1);  // left out of JSON where it is -1, the member's default
//     field.always("size", it.size);   // never left out
//     field.name("object", it.object); // a string_id; names() takes a vector of them
//     field.address("pc", it.pc);      // shown in hexadecimal
//   }
//
// The keys and their order are stored. Add fields at the end, and change none.
#pragma once

#include <cstdint>
#include <flatring/format/digest.hpp>
#include <flatring/format/vocabulary.hpp>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "model/strings.hpp"
#include "support/bytes.hpp"

namespace flatring::host {

// A number, or else a string.
struct delegate_id {
  int32_t number = -1;
  string_id text = 0;

  bool is_set() const { return number != -1 || text != 0; }
  bool operator==(const delegate_id&) const = default;
};

struct delegate_detail {
  delegate_id id;
  byte_buffer metadata;
};

struct text_value {
  string_id text = 0;
};

struct argument {
  string_id name = 0;
  std::variant<int64_t, uint64_t, double, bool, text_value> value;
};

struct annotation {
  string_id category = 0;
  uint64_t correlation = 0;  // 0 is none
  std::vector<argument> arguments;

  bool empty() const { return category == 0 && correlation == 0 && arguments.empty(); }
};

// Ids are those of system.hpp. An id need not have been described; 0 is the default of its kind.
struct counter_sample {
  uint32_t counter = 0;
  uint32_t track = 0;
  std::variant<int64_t, double> value;
};

struct extent {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;
};

struct dispatch_detail {
  uint32_t agent = 0;
  uint32_t queue = 0;
  uint32_t stream = 0;
  uint32_t kernel_symbol = 0;
  extent grid;
  extent workgroup;
  uint64_t correlation = 0;
  std::vector<counter_sample> counters;
};

struct copy_detail {
  uint32_t source_agent = 0;
  uint32_t destination_agent = 0;
  uint32_t queue = 0;
  uint32_t stream = 0;
  uint64_t source_address = 0;
  uint64_t destination_address = 0;
  uint64_t size = 0;
  uint64_t correlation = 0;
};

struct allocation_detail {
  int32_t allocator = 0;  // from 1 within a run; across runs, go by the event's name
  uint32_t agent = 0;
  uint64_t size = 0;  // 0 on a deallocation that did not say
  std::optional<uint64_t> address;
};

struct quantization {
  float scale = 1;
  int32_t zero_point = 0;
};

// The numbers are stored.
enum class tensor_contents : uint8_t {
  whole = 0,        // `data` holds every element; also an empty tensor
  dropped = 1,      // never stored: the shape, and perhaps a digest
  overwritten = 2,  // stored, then lost to newer tensors or to damage
  unavailable = 3,  // in a debug buffer that was not given, or is too short
};

constexpr bool is_known(tensor_contents contents) { return static_cast<uint8_t>(contents) <= 3; }

struct tensor {
  dtype type = dtype::uint8;  // may be a number that is no dtype
  tensor_contents contents = tensor_contents::whole;
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;  // in elements, one for each size
  byte_buffer data;              // in memory order: product(sizes) elements, without holes
  std::optional<quantization> quantized;
  std::optional<detail::tensor_digest> digest;
};

// The numbers are stored, and are those of ETDump's ValueType.
enum class value_kind : uint8_t {
  null = 0,
  integer = 1,
  boolean = 2,
  float32 = 3,
  float64 = 4,
  tensor = 5,
  tensor_list = 6,
};

constexpr bool is_known(value_kind kind) { return static_cast<uint8_t>(kind) <= 6; }

struct value_detail {
  value_kind kind = value_kind::null;
  bool output = false;        // of the program
  int32_t output_index = -1;  // which of its operator's results, where the firmware said
  delegate_id delegate;
  int64_t integer = 0;  // also a boolean
  double real = 0;
  std::vector<tensor> tensors;
};

struct switch_detail {
  uint16_t from = 0;  // the task that ran until then

  static void fields(auto& field, auto& it) { field.always("from", it.from); }
};

using detail::task_change;

constexpr std::string_view name_of(task_change change) {
  switch (change) {
    case task_change::created: return "created";
    case task_change::ended: return "ended";
    case task_change::ready: return "ready";
    case task_change::blocked: return "blocked";
    case task_change::idle: return "idle";
    case task_change::stack: return "stack";
  }
  return "unknown";
}

// The event's own task is the one that logged this.
struct task_state_detail {
  task_change change = task_change::created;  // may be a number that only a later version knows
  uint16_t subject = 0;                       // the task that it tells of
  int32_t priority = 0;                       // when created
  int32_t holder = -1;                        // when blocked: the task that holds the object
  int32_t stack_headroom = -1;                // in bytes

  static void fields(auto& field, auto& it) {
    field.always("change", it.change);
    field.always("subject", it.subject);
    field("priority", it.priority);
    field("holder", it.holder, -1);
    field("stack_headroom", it.stack_headroom, -1);
  }
};

struct fault_detail {
  uint64_t pc = 0;
  uint64_t lr = 0;
  uint32_t cause = 0;      // the processor's own code
  string_id function = 0;  // those that `pc` and `lr` lie in, where an ELF file told
  string_id caller = 0;

  static void fields(auto& field, auto& it) {
    field.address("pc", it.pc);
    field.address("lr", it.lr);
    field.always("cause", it.cause);
    field.name("function", it.function);
    field.name("caller", it.caller);
  }
};

// The details of all events of one trace.
struct event_details {
  std::vector<annotation> annotations;
  std::vector<delegate_detail> delegates;
  std::vector<dispatch_detail> dispatches;
  std::vector<copy_detail> copies;
  std::vector<allocation_detail> allocations;
  std::vector<value_detail> values;
  std::vector<counter_sample> samples;
  std::vector<switch_detail> switches;
  std::vector<task_state_detail> task_states;
  std::vector<fault_detail> faults;
};

}  // namespace flatring::host
