// SPDX-License-Identifier: MIT
//
// The arguments of the calls that trace a whole system: regions, dispatches, copies and memory.
//
// Agents, queues and streams are numbers of your choosing; 0 is the default of each, and agent 0 is
// this core. Kernels, counters and tracks are known by name. Nothing has to be described first.
#pragma once

#include "names.hpp"
#include "values.hpp"

namespace flatring {

// Pass this in place of a time, and the tracer reads its clock.
inline constexpr uint64_t current_time = UINT64_MAX;

// An argument of a region or an instant, or a counter of a dispatch.
struct argument {
  template <class Number, class = decltype(scalar(*static_cast<Number*>(nullptr)))>
  constexpr argument(event_name key, Number number) noexcept : name(key), value(number) {}
  constexpr argument(event_name key, event_name words) noexcept : name(key), text(words) {}
  constexpr argument(event_name key, const char* words) noexcept : name(key), text(words) {}

  event_name name;
  event_name text;  // if set, this text is the value
  scalar value = 0;
};

// An array, or a pointer and a count.
struct argument_list {
  constexpr argument_list() noexcept = default;
  constexpr argument_list(const argument* first, size_t length) noexcept
      : items(first), count(length) {}
  template <size_t Count>
  constexpr argument_list(const argument (&array)[Count]) noexcept : items(array), count(Count) {}

  const argument* items = nullptr;
  size_t count = 0;
};

struct annotation {
  event_name category;
  argument_list arguments;
  uint64_t correlation = 0;  // events that share one are drawn as a flow; 0 is none
  int32_t instruction = -1;
};

struct kernel_dispatch {
  event_name kernel;
  uint32_t agent = 0;
  uint32_t queue = 0;
  uint32_t stream = 0;
  uint32_t grid[3] = {1, 1, 1};
  uint32_t workgroup[3] = {1, 1, 1};
  argument_list counters;
  uint64_t correlation = 0;
  int32_t instruction = -1;
};

struct memory_copy {
  event_name name;
  uint64_t size = 0;
  uint32_t source_agent = 0;
  uint32_t destination_agent = 0;
  uint64_t source_address = 0;
  uint64_t destination_address = 0;
  uint32_t queue = 0;
  uint32_t stream = 0;
  uint64_t correlation = 0;
  int32_t instruction = -1;
};

// Where and why the processor faulted. With the firmware's ELF file, the host names the functions.
struct fault {
  uint64_t pc = 0;
  uint64_t lr = 0;     // the return address
  uint32_t cause = 0;  // such as CFSR on a Cortex-M, or mcause on RISC-V
};

// What add_allocator() returns. It stays good in later runs, and each event carries its name.
struct allocator {
  FLATRING_DETAIL_INLINE constexpr allocator() noexcept {
  }  // NOLINT: `= default` costs a copy in flash

  // These three are the first two words of an allocation's record, ready to be stored.
  uint16_t stored_kind =
      detail::make_head(detail::record_kind::allocation, detail::head_event | detail::head_stamped,
                        detail::slot_bytes);
  uint16_t id = 0;  // from 1 in each run; 0 from a tracer that had no memory
  detail::name_ref stored_name = detail::no_name;

  uint32_t agent = 0;                   // whose memory it hands out; recorded with addresses
  mutable status outcome = status::ok;  // mutable lets GCC keep a const allocator in registers
};

}  // namespace flatring
