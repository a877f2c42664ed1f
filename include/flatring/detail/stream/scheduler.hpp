// SPDX-License-Identifier: MIT
//
// Decides which frame a stream sends next: events, tensors and names in turn, with repeats for a
// late listener and a closing frame after a flush.
#pragma once

#include "../recording/open_spans.hpp"
#include "packed_builder.hpp"
#include "statistics_sender.hpp"

namespace flatring::detail {

// All zero is the initial state.
template <class Config>
class scheduler {
  using recorder_type = recorder<Config>;
  using paging = event_pages<Config>;
  using sizes = layout<Config>;
  using scoped_lock = typename recorder_type::scoped_lock;
  static constexpr bool packs = Config::stream_sites != 0;
  using builder = typename choose<packs, packed_builder<Config>, frame_builder<Config>>::type;

  static_assert(Config::stream_repeat_frames >= 1 && Config::stream_repeat_frames <= INT32_MAX,
                "flatring: keep stream_repeat_frames between 1 and INT32_MAX");

 public:
  const builder& frame() const noexcept { return frame_; }

  void flush() noexcept { phase_ = phase::flush_wanted; }

  // Sets the goal of next(): what has been recorded until now. With a goal, draining ends even
  // while interrupts, or the sink itself, go on logging. A flush keeps its first goal.
  // The tracer is attached.
  void set_goal(recorder_type& recorder) noexcept {
    tracer_state& state = *recorder.state();
    // attach() and snapshot::consume() reset the counts, and so begin another trace.
    if (state.stream_id != id_ || id_ == 0 || state.unread_event != unread_event_) {
      if constexpr (packs) {
        is_ending_ = frame_.holds_events() || frame_.owes_literals();
        if (is_ending_) return;
      }
      begin(state, recorder.now());
    }
    if (state.frozen > frozen_) flush();  // the trace has just been frozen
    frozen_ = state.frozen;
    if (phase_ == phase::flushing || phase_ == phase::closing) return;
    if (phase_ == phase::flush_wanted) phase_ = phase::flushing;
    if constexpr (packs) frame_.note_time(recorder.now(), state.clock_hz);
    const scoped_lock lock;
    pages_left_ = paging::ring(state).pages_held();
    if constexpr (sizes::tensor_bytes != 0) tensor_goal_ = state.tensors.finished_until();
  }

  // Builds a frame, or returns `nothing` at the goal.
  FLATRING_DETAIL_OUTLINE build_result next(recorder_type& recorder) noexcept {
    tracer_state& state = *recorder.state();
    for (;;) {
      if (frame_.owes_literals() && !is_open()) {
        frame_.literals(state);
        return build_result::built;
      }
      if constexpr (packs) {
        if (is_ending_ || phase_ == phase::flushing) frame_.make_due();
        if (is_ending_) {
          pages_left_ = 0;
          if (frame_.pages(state, pages_left_) == build_result::built) return build_result::built;
          set_goal(recorder);
          continue;
        }
      }
      if (owes_status_) return send_status(state, frame_type::status);
      const build_result result = take_turns(state);
      if (result != build_result::nothing) return result;
      if (phase_ == phase::closing) {
        phase_ = phase::running;
        return send_status(state, frame_type::closing);
      }
      if (phase_ != phase::flushing) return result;
      phase_ = phase::closing;
      date_open_spans(recorder);
      statistics_.begin_round();
      repeat(state);
    }
  }

 private:
  enum class phase : uint8_t { running, flush_wanted, flushing, closing };
  enum class source : uint8_t { catalog, pages, tensors };

  // A packed frame that is open has the buffer, so it leaves before a frame of any other type.
  FLATRING_DETAIL_INLINE bool is_open() const noexcept {
    if constexpr (packs) return frame_.is_open();
    return false;
  }
  FLATRING_DETAIL_INLINE build_result close() noexcept {
    if constexpr (packs) return frame_.close();
    return build_result::nothing;
  }

  void begin(tracer_state& state, uint64_t time) noexcept {
    const auto address = static_cast<uint32_t>(address_of(&state));
    id_ = ((id_ + address) * hash_multiplier + static_cast<uint32_t>(time) * 2) | 1;
    state.stream_id = id_;
    first_event_ = unread_event_ = state.unread_event;
    frozen_ = 0;
    if (phase_ != phase::running) flush();
    frame_.begin(id_);
    statistics_.begin_round();
    repeat(state);
    owes_status_ = true;
  }

  void repeat(const tracer_state& state) noexcept {
    catalog_offset_ = ledger_offset_ = 0;
    frame_.repeat_literals();
    // However large the catalog, its repeats take about an eighth of the link at most.
    until_repeat_ = Config::stream_repeat_frames + 8 * (state.catalog_used / 256);
  }

  build_result send_status(tracer_state& state, frame_type type) noexcept {
    if (is_open()) return close();
    owes_status_ = false;
    frame_.status(state, type, first_event_);
    return build_result::built;
  }

  // Asks the catalog, the pages and the tensors in turn, so that none of them can starve another.
  build_result take_turns(tracer_state& state) noexcept {
    build_result outcome = build_result::nothing;
    for (int tries = 0; tries != 3; ++tries) {
      const source current = turn_;
      turn_ = current == source::catalog ? source::pages
              : current == source::pages ? source::tensors
                                         : source::catalog;
      const build_result result =
          current == source::catalog ? send_catalog(state) : send_data(state, current);
      if (result == build_result::built) return result;
      if (result == build_result::retry) outcome = result;
    }
    return outcome;
  }

  build_result send_catalog(tracer_state& state) noexcept {
    if (is_open()) {
      const bool waits = statistics_.is_due() || catalog_offset_ < state.catalog_used ||
                         ledger_offset_ != sizes::catalog_at - sizes::open_spans_at;
      return waits ? close() : build_result::nothing;
    }
    if constexpr (sizes::catalog_at != sizes::open_spans_at) {
      if (frame_.ledger(state, ledger_offset_) == build_result::built) return build_result::built;
    }
    if constexpr (sizes::catalog_bytes != 0) {
      if (catalog_offset_ < state.catalog_used) return frame_.catalog(state, catalog_offset_);
    }
    if constexpr (sizes::statistics::exists) {
      if (statistics_.is_due()) return statistics_.next(frame_, state);
    }
    return build_result::nothing;
  }

  build_result send_data(tracer_state& state, source from) noexcept {
    build_result result = build_result::nothing;
    if (from == source::tensors) {
      if constexpr (sizes::tensor_bytes != 0) {
        if (is_open()) return state.tensors.tail.is_before(tensor_goal_) ? close() : result;
        result = frame_.tensors(state, tensor_goal_);
      }
    } else if constexpr (packs) {
      const uint32_t taken_before = frame_.pages_taken();
      result = frame_.pages(state, pages_left_);
      if (frame_.pages_taken() != taken_before) took_page(state);
    } else if (pages_left_ != 0) {
      result = frame_.page(state);
      if (result == build_result::nothing) pages_left_ = 0;
      if (result == build_result::built) {
        --pages_left_;
        took_page(state);
      }
    }
    if (result == build_result::built) statistics_.count_frame();
    if (result == build_result::built && --until_repeat_ == 0) {
      repeat(state);
      owes_status_ = true;
    }
    return result;
  }

  void took_page(tracer_state& state) noexcept {
    unread_event_ = state.unread_event;
    if constexpr (sizes::tensor_bytes != 0) {
      const scoped_lock lock;  // the page may tell of tensors that are newer than the goal
      tensor_goal_ = state.tensors.finished_until();
    }
  }

  builder frame_;
  ring_position tensor_goal_ = {};
  uint32_t pages_left_ = 0;
  uint32_t id_ = 0;
  uint32_t first_event_ = 0;
  uint32_t unread_event_ = 0;  // as this stream left it
  uint32_t catalog_offset_ = 0;
  uint32_t ledger_offset_ = 0;
  uint32_t until_repeat_ = 0;
  phase phase_ = phase::running;
  source turn_ = source::catalog;
  uint8_t frozen_ = 0;
  bool owes_status_ = false;
  bool is_ending_ = false;  // another trace has begun, and packed events of the last are unsent
  typename choose<sizes::statistics::exists, statistics_sender<Config>, no_statistics_sender>::type
      statistics_;
};

}  // namespace flatring::detail
