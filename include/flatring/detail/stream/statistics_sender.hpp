// SPDX-License-Identifier: MIT
//
// Sends rounds of statistics in a stream: a frame for each entry, then the longest run in parts.
// Folding goes on meanwhile, so each entry says up to which event it has counted.
#pragma once

#include "../statistics/folder.hpp"
#include "frame_builder.hpp"

namespace flatring::detail {

struct no_statistics_sender {
  static constexpr void begin_round() noexcept {}
  static constexpr void count_frame() noexcept {}
  static constexpr bool is_due() noexcept { return false; }
};

// All zero is the initial state.
template <class Config>
class statistics_sender {
  using region = typename layout<Config>::statistics;
  using scoped_lock = typename layout<Config>::port::scoped_lock;

 public:
  void begin_round() noexcept {
    wait_ = sent_ = next_entry_ = 0;
    run_.offset = 0;
  }

  // For each frame of events or tensors.
  void count_frame() noexcept {
    if (wait_ != 0 && --wait_ == 0) begin_round();
  }

  bool is_due() const noexcept { return wait_ == 0; }

  template <class Builder>
  build_result next(Builder& frame, tracer_state& state) noexcept {
    ++sent_;
    if (next_entry_ == 0 || next_entry_ < region::table(state).used) return entry(frame, state);
    if constexpr (region::keeps_runs) {
      if (run_part(frame, state)) return build_result::built;
    }
    // However large the table, its rounds take about a sixteenth of the link at most.
    wait_ = Config::stream_repeat_frames + 16 * sent_;
    return build_result::nothing;
  }

 private:
  template <class Builder>
  build_result entry(Builder& frame, tracer_state& state) noexcept {
    auto& report = *at_offset<statistics_report>(frame.room());
    {
      const scoped_lock lock;
      report_entry(state, next_entry_++, report);
    }
    return frame.other(frame_type::statistics, sizeof report,
                       [&](auto note) { note(name_of(report.entry)); });
  }

  // False where all of the run is sent. It starts again if a longer one takes its place.
  template <class Builder>
  bool run_part(Builder& frame, tracer_state& state) noexcept {
    constexpr uint32_t room =
        smaller(Builder::payload_capacity, max_page_bytes) / slot_bytes * slot_bytes - sizeof run_;
    const statistics_state& table = region::table(state);
    slot* const copy = at_offset<slot>(frame.room(), sizeof run_);
    uint32_t bytes = 0;
    for (bool is_copied = false;; is_copied = true) {
      const kept_run_head* head = nullptr;
      {
        const scoped_lock lock;
        head = kept_run_of(table);
        if (head == nullptr) return false;
        const bool is_same_run = head->context.run == run_.run;
        if (is_same_run && is_copied) break;
        if (!is_same_run || run_.offset == 0) run_ = describe_run(*head);
      }
      bytes = smaller(run_.bytes - run_.offset, room);
      if (bytes == 0) return false;
      copy_bytes(copy, at_offset<slot>(head, run_.offset), bytes);
    }
    const slot* const first = copy + (run_.offset == 0 ? sizeof(kept_run_head) / slot_bytes : 0);
    const slot* const limit = copy + bytes / slot_bytes;
    const slot* end = first;  // of the whole records
    while (end != limit && record_slots(end, limit) != 0) end += record_slots(end, limit);
    if (end == copy) return false;  // the memory is corrupt
    bytes = static_cast<uint32_t>(end - copy) * slot_bytes;
    copy_slots(frame.room(), &run_, 1);
    run_.offset += bytes;
    frame.other(frame_type::longest_run, sizeof run_ + bytes,
                [&](auto note) { for_each_name(first, end, note); });
    return true;
  }

  kept_run_part run_ = {};
  uint32_t next_entry_ = 0;
  uint32_t sent_ = 0;  // frames of this round
  uint32_t wait_ = 0;
};

}  // namespace flatring::detail
