// SPDX-License-Identifier: MIT
//
// The part of a tracer's memory that fold() works in: its working state, a copy of one page, the
// index of the entries, and then what format/statistics.hpp describes.
#pragma once

#include "../../format/statistics.hpp"

namespace flatring::detail {

// Where fold() has come to. All zero is the initial state.
struct FLATRING_DETAIL_MAY_ALIAS fold_cursor {
  page_header context;  // the page's header, with the records so far applied to it
  uint32_t page;        // its offset in the ring plus 1; 0 before the first
  uint32_t slots;       // of that page, so far
  uint32_t tag;         // of the entries for spans that end now
  uint32_t clock_changes;
  uint64_t changed_at;  // the time of the last of those

  // The run in progress.
  uint64_t run_start;
  uint64_t run_length;  // to the end of the last span of its task
  uint64_t longest_run;
  uint32_t buffer;  // 1 or 2, or 0 where no run is being followed
  uint32_t stored;  // bytes in the buffer
  uint32_t needed;  // what that would be in a buffer of any size
  uint32_t task;
};

template <class Config, uint32_t At, uint32_t PageBytes>
struct statistics_region {
  static_assert(Config::max_statistics <= 32767, "flatring: lower max_statistics to 32767 or less");
  static_assert(Config::worst_run_bytes <= uint32_t{1} << 22,
                "flatring: lower worst_run_bytes to 4 MiB or less");

  static constexpr auto capacity = static_cast<uint32_t>(Config::max_statistics);
  static constexpr bool keeps_runs = Config::worst_run_bytes != 0;
  static constexpr bool exists = capacity != 0 || keeps_runs;
  static constexpr auto run_bytes = static_cast<uint32_t>(
      keeps_runs ? sizeof(kept_run_head) + round_up(Config::worst_run_bytes, slot_bytes) : 0);

  // A bucket of the index holds an entry's number from 1. The index takes 4 to 8 bytes an entry.
  struct FLATRING_DETAIL_MAY_ALIAS bucket {
    typename choose<(capacity <= UINT8_MAX), uint8_t, uint16_t>::type number;
  };
  static constexpr uint32_t index_bytes =
      capacity <= 4 ? 16 : uint32_t{1} << (32 - __builtin_clz(4 * capacity - 1));
  static constexpr uint32_t buckets = index_bytes / sizeof(bucket);

  static constexpr uint32_t copy_at = At + round_up(uint32_t{sizeof(fold_cursor)}, slot_bytes);
  static constexpr uint32_t index_at = copy_at + PageBytes;
  static constexpr uint32_t entries_at = index_at + index_bytes;
  static constexpr uint32_t end =
      exists ? entries_at + static_cast<uint32_t>(statistics_bytes(capacity, run_bytes)) : At;

  FLATRING_DETAIL_INLINE static fold_cursor& cursor(image_header& image) noexcept {
    return *at_offset<fold_cursor>(&image, At);
  }
  FLATRING_DETAIL_INLINE static statistics_state& table(image_header& image) noexcept {
    return *at_offset<statistics_state>(&image, end - sizeof(statistics_state));
  }

  // The memory is all zero.
  FLATRING_DETAIL_INLINE static void begin([[maybe_unused]] image_header& image) noexcept {
    if constexpr (exists) {
      table(image).capacity = capacity;
      table(image).run_bytes = run_bytes;
      table(image).rates[0] = image.clock_hz;
    }
  }
};

}  // namespace flatring::detail
