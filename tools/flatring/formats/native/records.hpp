// SPDX-License-Identifier: MIT
//
// Reads a device's pages into a trace, whichever way they came: RAM image, stream or ETDump.
// It rebuilds runs and times, and finds the gaps from the numbers in the pages' headers.
#pragma once

#include <algorithm>
#include <cstdint>
#include <flatring/format/image.hpp>
#include <map>
#include <optional>
#include <vector>

#include "formats/native/record_events.hpp"
#include "model/trace.hpp"

namespace flatring::host {

inline byte_buffer build_id_of(const detail::image_header& header) {
  const size_t size = std::min<size_t>(header.build_id_bytes, detail::max_build_id_bytes);
  return {header.build_id, header.build_id + size};
}

inline uint32_t refused_while_frozen(const detail::image_header& header) {
  return header.losses.by_status[static_cast<size_t>(status::frozen)];
}

// Throws for a newer format, and for firmware with another build id.
void check_readable(const detail::image_header& header, const literal_source* firmware);

class record_reader {
 public:
  // `header` is the latest one known. Its layout, clock rate, build id and frozen state are used,
  // and its unread_event as the number that the first event should have. The reader finds the gaps,
  // and losses.hpp their causes. Throws as check_readable() does.
  record_reader(trace& target, const detail::image_header& header, record_sources sources);

  // A page that tracer_piece::add_page() accepts. In order; any may be missing.
  // `input_offset` is where to report damage.
  void add_page(byte_view page, uint64_t input_offset = 0);

  // Whole table entries. Repeats are harmless. Open spans are those of the last call.
  void add_tables(byte_view entries);

  // Call it after the pages of each piece, with that piece's header.
  void end_piece(const detail::image_header& header);

  string_id name(detail::name_ref reference) { return decoder_.name(reference); }

  uint32_t next_event() const { return next_event_; }

  // The events in those gaps where no page is missing.
  uint64_t never_stored() const { return never_stored_; }

  // `end_event` is the number after the last event that there has been, where that is known.
  void finish(std::optional<uint32_t> end_event);

  // The rest is for a trace that is taken away in batches, while its stream is still coming.

  // A later header of the same tracer.
  void set_header(const detail::image_header& header);

  // Takes the descriptions that have come since the last call, as event_decoder does.
  void describe_new(bool even_unnamed) { decoder_.describe_new(even_unnamed); }

  // Makes the events so far and the clock what finish() would.
  void settle();

  // Call it after taking away the events up to `tick`. The latest run must stay.
  void resume(uint64_t tick);

  // True once one clock change stands for many old ones. The trace's first rate is then made up.
  bool has_folded_clock() const { return folded_change_.has_value(); }

 private:
  // Runs are added when something first belongs to them.
  uint32_t current_run() {
    if (run_ != context_.run) add_run();
    return static_cast<uint32_t>(target_.runs.size() - 1);
  }
  void add_run();
  void add_gap(uint32_t events, uint64_t until);
  bool add_record(byte_view record, uint16_t task);
  void add_state(byte_view record);
  void add_open_spans();
  void finish_clock();
  void fold_clock_before(uint64_t tick);
  void finish_health();
  event blank_event();

  trace& target_;
  detail::image_header header_;
  event_decoder decoder_;
  detail::page_header context_{};
  std::optional<uint32_t> run_;              // the device's number for target_.runs.back()
  std::vector<string_id> early_allocators_;  // added before the first run
  uint32_t first_run_ = 0;                   // the device's number for the trace's run 0
  bool run_lost_start_ = false;
  bool any_page_ = false;
  uint32_t next_event_;
  uint64_t never_stored_ = 0;
  uint64_t unknown_events_ = 0;
  size_t delegates_held_ = 0;  // at settle()
  std::vector<detail::open_span_record> open_spans_;
  std::map<uint32_t, detail::clock_change_record> clock_changes_;
  std::optional<uint32_t> first_paged_change_;  // the number of the first that a page held
  uint64_t paged_from_ = 0;                     // when the unbroken pages before that one begin
  std::optional<detail::clock_change_record> folded_change_;
  std::map<uint32_t, detail::sync_record> sync_marks_;
};

}  // namespace flatring::host
