// SPDX-License-Identifier: MIT
//
// The records of regions, dispatches, copies, counters and clocks. See docs/reference/formats.md.
#pragma once

#include "records.hpp"

namespace flatring::detail {

// An argument of a region or a counter of a dispatch. These fill the rest of their record.
struct FLATRING_DETAIL_MAY_ALIAS named_value {
  name_ref name;
  uint32_t type;  // a value_type
  uint64_t bits;
};

struct FLATRING_DETAIL_MAY_ALIAS instant_record {
  uint32_t head;
  name_ref name;
  int32_t instruction;
  uint32_t stamp;
};

inline constexpr uint32_t instant_head =
    make_head(record_kind::instant, head_event | head_stamped, sizeof(instant_record));

// Bits of extra, beside given_times.
inline constexpr uint32_t region_is_instant = 2;
inline constexpr uint32_t sync_is_agent = 2;

// Regions, dispatches and copies begin as a long_span does, so that all three read as spans.
struct FLATRING_DETAIL_MAY_ALIAS region_record {
  long_span span;
  uint64_t correlation;
  name_ref category;
  uint32_t reserved;
};

struct FLATRING_DETAIL_MAY_ALIAS dispatch_record {
  long_span span;
  uint64_t correlation;
  uint32_t agent;
  uint32_t queue;
  uint32_t stream;
  uint32_t grid[3];
  uint32_t workgroup[3];
  uint32_t reserved;
};

struct FLATRING_DETAIL_MAY_ALIAS copy_record {
  long_span span;
  uint64_t correlation;
  uint64_t size;
  uint64_t source_address;
  uint64_t destination_address;
  uint32_t source_agent;
  uint32_t destination_agent;
  uint32_t queue;
  uint32_t stream;
};

// An allocation or a free that the one-slot form cannot hold. Extra: the allocator's id.
struct FLATRING_DETAIL_MAY_ALIAS memory_record {
  static constexpr uint32_t is_free = 2;  // beside given_times
  static constexpr uint32_t has_address = 4;

  uint32_t head;
  name_ref allocator_name;
  uint32_t agent;
  uint32_t flags;
  uint64_t size;
  uint64_t address;
  uint64_t time;
  uint64_t reserved;
};

struct FLATRING_DETAIL_MAY_ALIAS counter_record {
  uint32_t head;
  name_ref track;
  uint64_t time;
  named_value sample;
};

// These two stand in a page and also in the ledger, which outlasts overwriting.
// Each kind is numbered from 0, so that a reader who meets a record in both places counts it once.
struct FLATRING_DETAIL_MAY_ALIAS clock_change_record {
  uint32_t head;
  uint32_t number;
  uint64_t time;
  uint64_t hz_before;
  uint64_t hz_after;
  uint64_t sleep_ns;
  uint64_t reserved;
};

struct FLATRING_DETAIL_MAY_ALIAS sync_record {
  uint32_t head;
  uint32_t number;
  uint64_t time;
  uint64_t agent_time;
  uint32_t id;  // of the mark, or of the agent
  uint32_t reserved;
};

// The ledger lies beside the ring and holds open spans, clock changes and sync marks. It is an
// array of entries. Each holds one record, or nothing where its first word is 0.
inline constexpr uint32_t ledger_entry_bytes = 48;

static_assert(sizeof(region_record) == 48 && sizeof(dispatch_record) == 80 &&
              sizeof(copy_record) == 80 && sizeof(memory_record) == 48 &&
              sizeof(counter_record) == 32 && sizeof(clock_change_record) == ledger_entry_bytes &&
              sizeof(sync_record) == 32);

}  // namespace flatring::detail
