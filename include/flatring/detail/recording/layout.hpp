// SPDX-License-Identifier: MIT
//
// Checks a config, and works out where everything lies in a tracer's memory:
// header, working state, hooked handlers, name index, statistics, ledger, catalog, tensor ring,
// pages.
#pragma once

#include "../../config.hpp"
#include "../../format/catalog.hpp"
#include "../../format/image.hpp"
#include "../statistics/region.hpp"
#include "port.hpp"

namespace flatring::detail {

// The header, then what only the device needs. All zero is the initial state.
struct FLATRING_DETAIL_MAY_ALIAS tracer_state : image_header {
  page_header* filling;   // the newest page, until it is sealed
  const slot* run_start;  // the cursor, for as long as the run has had no event
  const char* anchor;     // with 64-bit pointers: what literals are located from
  uint32_t names;
  uint32_t descriptions;
  uint32_t clock_changes;
  uint32_t sync_marks;
  uint16_t next_clock_entry;
  uint16_t next_sync_entry;
  uint32_t keep_from_event;  // the trigger's window, while `triggered`
  uint32_t stop_at_event;
  uint32_t stream_id;   // of the stream that drains this trace, or 0
  uint16_t allocators;  // in this run
  bool triggered;
  uint8_t next_open_span;  // the entry of the ledger that is likeliest to be free, from 1
};
static_assert(sizeof(tracer_state) == (sizeof(void*) > 4 ? 336 : 320),
              "a released config's storage must not grow");

// An interrupt handler between its beginning and its end.
template <class StartTime>
struct FLATRING_DETAIL_MAY_ALIAS open_handler {
  StartTime start;
  write_window* window;  // to go back to
  name_ref name;
  uint32_t task;
  uint32_t outer;   // the task of the handler that it interrupted, or 0
  uint8_t tracked;  // see track_open_span()
};

constexpr uint32_t page_bytes_for(size_t event_bytes) noexcept {
  uint32_t page = max_page_bytes;
  while (page > min_page_bytes && size_t{8} * page > event_bytes) page /= 2;
  return page;
}

constexpr uint64_t buckets_for(uint64_t names) noexcept {
  uint64_t buckets = names == 0 ? 0 : 4;
  while (buckets < 2 * names) buckets *= 2;
  return buckets;
}

template <class Config>
struct layout {
  using port = port_traits<typename Config::port>;

  static_assert(Config::event_bytes >= size_t{2} * min_page_bytes,
                "flatring: raise event_bytes to 256 or more; a ring has at least two pages");
  static_assert(Config::max_name_length >= 4 && Config::max_name_length <= 1023,
                "flatring: keep max_name_length between 4 and 1023");
  static_assert(Config::max_open_spans <= 254, "flatring: lower max_open_spans to 254 or less");
  static_assert(Config::max_nested_interrupts <= 256,
                "flatring: lower max_nested_interrupts to 256 or less");
  static_assert(Config::max_clock_changes <= 1024 && Config::max_sync_marks <= 1024,
                "flatring: lower max_clock_changes and max_sync_marks to 1024 or less");
  static_assert(Config::max_record_bytes >= sizeof(dispatch_record),
                "flatring: raise max_record_bytes to 80 or more");

  static constexpr uint32_t page_bytes = page_bytes_for(Config::event_bytes);
  static constexpr uint32_t page_slots = (page_bytes - sizeof(page_header)) / slot_bytes;
  static constexpr uint32_t record_slots =
      static_cast<uint32_t>(smaller<size_t>(page_slots, Config::max_record_bytes / slot_bytes));
  static constexpr uint32_t record_bytes = record_slots * slot_bytes;

  static constexpr uint32_t largest_descriptor =
      descriptor_bytes(static_cast<uint32_t>(smaller<size_t>(Config::max_tensor_rank, 255)),
                       tensor_descriptor::strided | tensor_descriptor::quantized |
                           (Config::tensor_digests ? tensor_descriptor::digested : 0));
  static_assert(sizeof(value_record) + largest_descriptor <= record_bytes,
                "flatring: a tensor's record must fit a page and max_record_bytes; lower "
                "max_tensor_rank, or raise event_bytes or max_record_bytes");
  static_assert(Config::max_metadata_bytes <= record_bytes - sizeof(long_span),
                "flatring: a delegate span must fit a page and max_record_bytes; lower "
                "max_metadata_bytes, or raise event_bytes or max_record_bytes");

 private:
  static constexpr uint64_t wanted_index = buckets_for(Config::max_names) * 4;
  static constexpr uint64_t wanted_catalog =
      round_up(uint64_t{Config::max_names} *
                       entry_bytes(static_cast<uint32_t>(Config::max_name_length) + 1) +
                   uint64_t{Config::max_descriptions} * entry_bytes(sizeof(description)),
               slot_bytes);
  static_assert(
      wanted_index + wanted_catalog + Config::tensor_bytes + Config::event_bytes <= uint64_t{1}
                                                                                        << 30,
      "flatring: a tracer's memory is limited to 1 GiB; lower the ring sizes or max_names");

 public:
  static constexpr uint32_t buckets = static_cast<uint32_t>(wanted_index / 4);
  static constexpr size_t most_names = Config::extra_short_names && Config::max_descriptions == 0
                                           ? buckets / 4 * 3
                                           : Config::max_names;
  static constexpr uint32_t catalog_bytes = static_cast<uint32_t>(wanted_catalog);
  static constexpr uint32_t tensor_bytes =
      round_up(static_cast<uint32_t>(Config::tensor_bytes), slot_bytes);

  struct FLATRING_DETAIL_MAY_ALIAS hooked_handlers {
    open_handler<typename port::start_time>
        open[Config::max_nested_interrupts != 0 ? Config::max_nested_interrupts : 1];
    uint32_t depth;
  };

  static constexpr uint32_t index_at =
      sizeof(tracer_state) +
      (Config::max_nested_interrupts != 0 ? round_up(sizeof(hooked_handlers), slot_bytes) : 0);
  using statistics = statistics_region<Config, index_at + buckets * 4, page_bytes>;
  static constexpr uint32_t open_spans_at = statistics::end;
  static constexpr uint32_t clock_changes_at =
      open_spans_at + static_cast<uint32_t>(Config::max_open_spans) * ledger_entry_bytes;
  static constexpr uint32_t sync_marks_at =
      clock_changes_at + static_cast<uint32_t>(Config::max_clock_changes) * ledger_entry_bytes;
  static constexpr uint32_t catalog_at =
      sync_marks_at + static_cast<uint32_t>(Config::max_sync_marks) * ledger_entry_bytes;
  static constexpr uint32_t tensors_at = catalog_at + catalog_bytes;
  static constexpr uint32_t pages_at = tensors_at + tensor_bytes;
  static constexpr uint32_t total_bytes =
      pages_at + round_up(static_cast<uint32_t>(Config::event_bytes), page_bytes);

  static constexpr bool overwrites = Config::overflow == when_full::overwrite_oldest;

  static constexpr image_layout stored = {
      {image_magic[0], image_magic[1]},
      format_version,
      sizeof(void*),
      port::counter_bits,
      (port::stamps_count_down ? image_layout::stamps_count_down : 0) |
          (overwrites ? image_layout::overwrites : 0) |
          (statistics::exists ? image_layout::has_statistics : 0),
      sizeof(image_header),
      page_bytes,
      open_spans_at,
      catalog_at,
      tensors_at,
      pages_at};
};

}  // namespace flatring::detail
