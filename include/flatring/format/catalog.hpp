// SPDX-License-Identifier: MIT
//
// The catalog: names and descriptions, which only grows and is never overwritten.
//
// Entries are word-aligned and follow each other. A later description replaces an earlier one.
#pragma once

#include "records.hpp"

namespace flatring::detail {

enum class entry_kind : uint16_t {
  pending = 0,      // being written; skip it
  name = 1,         // the text, then a zero byte
  literal = 2,      // a name_ref, its text, then a zero byte
  description = 3,  // a description
};

struct FLATRING_DETAIL_MAY_ALIAS entry_head {
  entry_kind kind;
  uint16_t bytes;  // that follow, before padding
};

constexpr uint32_t entry_bytes(uint32_t payload_bytes) noexcept {
  return uint32_t{sizeof(entry_head)} + round_up(payload_bytes, 4);
}

// What `id`, `owner` and the two numbers of a description mean; unlisted ones are 0.
enum class subject : uint32_t {
  node = 1,           // id
  process = 2,        // id
  thread = 3,         // id: the task; first, second: the next event's number and the time
  agent = 4,          // id; owner: its agent_kind; first: 1 for an own clock; second: that rate
  queue = 5,          // id; owner: the agent
  stream = 6,         // id
  code_object = 7,    // id; owner: the agent; first: address; second: size
  kernel = 8,         // known by name; owner: the code object; first: address
  counter = 9,        // known by name; owner: the agent; has a unit
  track = 10,         // known by name; owner: the task
  created_task = 11,  // as `thread`; owner: its priority
  idle_task = 12,     // as `thread`, without a name
};

// Only word-aligned in the catalog: copy it out.
struct description {
  subject what;
  uint32_t id;
  name_ref name;
  name_ref unit;
  uint32_t owner;
  uint32_t reserved;
  uint64_t first;
  uint64_t second;
};
static_assert(sizeof(description) == 40);

// A literal is cut to this where it is copied out for a reader.
inline constexpr uint32_t max_literal_length = 119;

inline constexpr char refused_name_text[] = "(name table full)";

// With 64-bit pointers, literals are located from this one, which a reader finds by its text.
alignas(4) inline constexpr char literal_anchor[] = "flatring literal anchor 1";

}  // namespace flatring::detail
