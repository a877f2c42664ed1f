// SPDX-License-Identifier: MIT
//
// What happened. An event is small and of one size; the rest of it is in a detail.
#pragma once

#include <cstdint>
#include <flatring/format/digest.hpp>
#include <flatring/format/vocabulary.hpp>
#include <optional>
#include <variant>
#include <vector>

#include "model/strings.hpp"
#include "support/bytes.hpp"

namespace flatring::host {

// Each kind names the vector of the trace that event::detail indexes.
enum class event_kind : uint8_t {
  span,          // annotations, or no_detail
  delegate,      // delegates
  dispatch,      // dispatches; the name is the kernel's
  copy,          // copies
  open_span,     // delegates, or no_detail; `end` is the last time that the trace knows
  instant,       // annotations, or no_detail
  allocation,    // allocations; the name is the allocator's
  deallocation,  // allocations
  value,         // values
  counter,       // samples; the name is the counter's
};

inline constexpr uint32_t no_detail = UINT32_MAX;

struct event {
  uint64_t start = 0;  // ticks of the trace's clock; of the agent's, if that has its own
  uint64_t end = 0;    // equals start where the kind has no duration
  string_id name = 0;  // as recorded: none on a delegate span; see label() in trace.hpp
  int32_t instruction = -1;
  int32_t chain = -1;
  uint32_t run = 0;  // index into trace::runs
  uint32_t detail = no_detail;
  uint16_t task = 0;  // an interrupt from detail::first_interrupt_task up
  event_kind kind = event_kind::span;
  bool timed : 1 = true;         // false where the source holds no time for it
  bool given_times : 1 = false;  // the caller supplied the times: any order, perhaps another clock
  bool crosses_gap : 1 = false;  // events were lost while it ran

  bool has_duration() const { return kind <= event_kind::copy; }
  bool in_interrupt() const { return task >= detail::first_interrupt_task; }
};
static_assert(sizeof(event) == 40, "ten million of these must fit the memory target");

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

enum class tensor_contents : uint8_t {
  whole,        // `data` holds every element; also an empty tensor
  dropped,      // never stored: the shape, and perhaps a digest
  overwritten,  // stored, then lost to newer tensors or to damage
  unavailable,  // in a debug buffer that was not given, or is too short
};

struct tensor {
  dtype type = dtype::uint8;  // may be a number that is no dtype
  tensor_contents contents = tensor_contents::whole;
  std::vector<int64_t> sizes;
  std::vector<int64_t> strides;  // in elements, one for each size
  byte_buffer data;              // in memory order: product(sizes) elements, without holes
  std::optional<quantization> quantized;
  std::optional<detail::tensor_digest> digest;
};

enum class value_kind : uint8_t { null, integer, boolean, float32, float64, tensor, tensor_list };

struct value_detail {
  value_kind kind = value_kind::null;
  bool output = false;        // of the program
  int32_t output_index = -1;  // which of its operator's results, where the firmware said
  delegate_id delegate;
  int64_t integer = 0;  // also a boolean
  double real = 0;
  std::vector<tensor> tensors;
};

}  // namespace flatring::host
