// SPDX-License-Identifier: MIT
//
// The part of Perfetto's protobuf schema that the export uses: one enumeration of field numbers
// for each message.
#pragma once

#include <cstdint>

namespace flatring::host::perfetto {

enum class root : uint32_t { packet = 1 };

enum class packet : uint32_t {
  timestamp = 8,
  sequence_id = 10,
  track_event = 11,
  interned_data = 12,
  sequence_flags = 13,
  track_descriptor = 60,
};
inline constexpr uint32_t clears_incremental_state = 1;
inline constexpr uint32_t needs_incremental_state = 2;

enum class interned_data : uint32_t { event_names = 2, annotation_names = 3 };
enum class interned_name : uint32_t { id = 1, name = 2 };

enum class track_descriptor : uint32_t {
  uuid = 1,
  name = 2,
  parent_uuid = 5,
  counter = 8,
  child_ordering = 11,
  sibling_order_rank = 12,
  sibling_merge_behavior = 15,
};
inline constexpr int32_t explicit_ordering = 3;
inline constexpr int32_t never_merge = 2;

enum class counter_descriptor : uint32_t { unit = 3, unit_name = 6 };
inline constexpr int32_t unit_bytes = 3;

enum class track_event : uint32_t {
  annotations = 4,
  type = 9,
  name_id = 10,
  track_uuid = 11,
  categories = 22,
  counter_value = 30,
  double_counter_value = 44,
  flow_ids = 47,
};
enum class event_type : int32_t { slice_begin = 1, slice_end = 2, instant = 3, counter = 4 };

enum class annotation : uint32_t {
  name_id = 1,
  bool_value = 2,
  uint_value = 3,
  int_value = 4,
  double_value = 5,
  string_value = 6,
};

}  // namespace flatring::host::perfetto
