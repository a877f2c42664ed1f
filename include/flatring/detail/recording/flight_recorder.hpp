// SPDX-License-Identifier: MIT
//
// Stopping a trace at the moment that matters: freezing it, and triggers.
#pragma once

#include "../../format/image_checksum.hpp"
#include "../../system.hpp"
#include "../statistics/folder.hpp"
#include "ledger.hpp"

namespace flatring::detail {

// Copies a literal into the catalog unless it is there. False where it does not fit.
template <class Recorder>
bool keep_literal(tracer_state& state, name_ref name) noexcept {
  bool known = false;
  for_each_entry(at_offset<uint8_t>(&state, Recorder::sizes::catalog_at), state.catalog_used,
                 [&](uint32_t, entry_head head, const void* payload) {
                   known =
                       known || (head.kind == entry_kind::literal && load_word(payload) == name);
                 });
  if (known) return true;
  const char* const text = name_text(state, 0, name);
  const uint32_t length = bounded_length(text, max_literal_length);
  uint32_t uncounted = 0;
  entry_head* const entry = reserve_entry<Recorder>(state, sizeof name + length + 1, &uncounted, 1);
  if (entry == nullptr) return false;
  store_word(entry + 1, 0, name);
  publish_entry<Recorder>(entry, entry_kind::literal, text, length);
  return true;
}

// Stores the checksum of a frozen trace. Interrupts stay on while it is worked out.
// It stores none while a name or a tensor is half copied or a page half folded, since that work
// may yet be finished.
template <class Recorder>
FLATRING_DETAIL_INLINE void store_checksum(Recorder& recorder, tracer_state& state) noexcept {
  using sizes = typename Recorder::sizes;
  constexpr uint32_t under_way = 1;  // reads as none; a change meanwhile makes it 0
  state.checksum = under_way;
  keep_order();
  const uint32_t end = ring_end(state);
  const uint32_t catalog_used = smaller(state.catalog_used, sizes::catalog_bytes);
  bool is_settled = state.frozen != 0 && state.tensors.filling == 0;
  for_each_entry(at_offset<uint8_t>(&state, sizes::catalog_at), catalog_used,
                 [&](uint32_t, entry_head head, const void*) {
                   if (head.kind == entry_kind::pending) is_settled = false;
                 });
  if (!is_settled || !is_sound(state) || !is_ring_position(state, end)) return;
  uint32_t sum = checksum_before_catalog(state, end);
  if constexpr (sizes::statistics::exists) {
    if (sizes::statistics::table(state).folding != 0) return;
    sum = checksum_range(sum, state, sizes::statistics::entries_at, sizes::statistics::end);
  }
  sum = checksum_range(sum, state, sizes::catalog_at, sizes::catalog_at + catalog_used);
  const uint32_t checksum = (sum & ~late_check_mask) | late_check(state);
  const typename Recorder::scoped_lock lock;
  if (state.checksum == under_way) state.checksum = checksum;
  recorder.publish_header();
}

// Stops first, so that the trace is kept even if a name in corrupt memory then faults.
// It trusts only what a RAM image's reader trusts: it may have interrupted any write.
template <class Recorder>
FLATRING_DETAIL_OUTLINE status freeze(Recorder& recorder) noexcept {
  using sizes = typename Recorder::sizes;
  {
    const typename Recorder::scoped_lock lock;
    recorder.stop();
  }
  if (recorder.state() == nullptr) return recorder.outcome(false);
  status result = status::ok;
  if constexpr (enabled) {
    tracer_state& state = *recorder.state();
    const auto keep_name = [&](name_ref name) {
      if (is_literal(name) && !keep_literal<Recorder>(state, name))
        result = status::name_table_full;
    };
    // The names that explain a crash go first, in case there is no room for all.
    for_each_name_in_ledger(at_offset<slot>(&state, sizes::open_spans_at),
                            sizes::clock_changes_at - sizes::open_spans_at, keep_name);
    keep_name(state.next.run_name);
    const auto pages = Recorder::paging::ring(state);
    uint32_t page = state.events.oldest;
    for (uint32_t left = pages.pages_held(); left != 0; --left, page = pages.after(page)) {
      const auto& header = pages.template header<page_header>(page);
      const slot* const first = at_offset<slot>(&header + 1);
      const uint32_t slots = left == 1 ? pages.slots_in_newest() : header.slots;
      keep_name(header.run_name);
      for_each_name<Recorder::config::kinds>(first, first + smaller(slots, sizes::page_slots),
                                             keep_name);
    }
    for_each_described_name(at_offset<uint8_t>(&state, sizes::catalog_at), state.catalog_used,
                            keep_name);
    folder<typename Recorder::config>::for_each_name(state, keep_name);
    store_checksum(recorder, state);
  }
  return result;
}

template <class Recorder>
FLATRING_DETAIL_OUTLINE void resume(Recorder& recorder) noexcept {
  {
    const typename Recorder::scoped_lock lock;
    if (recorder.state() == nullptr) return;
    recorder.state()->checksum = 0;
    keep_order();
    recorder.resume();
  }
  for (uint32_t index = 0; index != Recorder::config::max_open_spans; ++index) {
    const typename Recorder::scoped_lock lock;
    open_span_record& entry = open_span_at<Recorder>(*recorder.state(), index);
    if (entry.ended_while_frozen != 0) entry.head = 0;
    entry.ended_while_frozen = 0;
    Recorder::port::publish(&entry, sizeof entry);
  }
}

template <class Recorder>
FLATRING_DETAIL_OUTLINE status record_fault(Recorder& recorder, const fault& what) noexcept {
  fault_record record = {make_head(record_kind::fault, head_event | head_stamped, sizeof record),
                         no_name,
                         what.cause,
                         0,
                         what.pc,
                         what.lr};
  return recorder.append(&record);
}

// Logs an instant. Only the first trigger sets the window of events that is kept.
template <class Recorder>
FLATRING_DETAIL_OUTLINE status record_trigger(Recorder& recorder, [[maybe_unused]] name_ref name,
                                              [[maybe_unused]] uint32_t before,
                                              [[maybe_unused]] uint32_t after) noexcept {
  static_assert(Recorder::config::triggers, "flatring: set triggers = true to use trigger()");
  if constexpr (enabled) {
    const typename Recorder::scoped_lock lock;
    tracer_state* const state = recorder.state();
    if (recorder.recording() && !state->triggered) {
      constexpr uint32_t longest = uint32_t{1} << 30;  // event numbers are compared modulo 2^32
      const uint32_t number = Recorder::paging::event_count(*state);
      state->keep_from_event = number - smaller(before, longest);
      state->stop_at_event = number + 1 + smaller(after, longest);
      state->triggered = true;
      state->events.window.limit = nullptr;
    }
    const bool stored = recorder.put_short(instant_head, name, UINT32_MAX, recorder.stamp());
    return with_name(recorder.outcome(stored), name);
  } else {
    return status::ok;
  }
}

}  // namespace flatring::detail
