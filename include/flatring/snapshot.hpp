// SPDX-License-Identifier: MIT
//
// The trace as it was at one moment, held still so that it can be read more than once.
//
// Recording goes on meanwhile, but overwrites nothing: a full ring drops the newest events, and
// counts them. Context: any, also a fault handler after freeze().
#pragma once

#include "tracer.hpp"

namespace flatring {

namespace detail {

// What a way out reads. The same for every config, so that tracers share its code.
struct snapshot_view {
  // Null for a detached tracer, which has no pages. Of the header, only these stay as they are:
  // the layout, events.bytes and the build id. The ledger may change too: copy an entry under the
  // lock.
  tracer_state* state;
  uint32_t first_page;    // an offset into the event ring
  uint32_t pages;         // all sealed
  uint32_t first_event;   // the number that the first event would have, had none been lost
  uint32_t end_event;     // and the number after the last
  uint32_t catalog_used;  // may end with pending entries, which no page here uses
  ring_position tensors_end;
  loss_counts losses;

  // `offset` starts at first_page; the page's records follow its header.
  const page_header& page(uint32_t offset) const noexcept {
    return *at_offset<page_header>(state, state->layout.pages_at + offset);
  }
  uint32_t page_after(uint32_t offset) const noexcept {
    offset += state->layout.page_bytes;
    return offset == state->events.bytes ? 0 : offset;
  }

  // Zero-terminated; empty for no_name.
  const char* text(name_ref name) const noexcept { return name_text(*state, catalog_used, name); }

  // The tensor's bytes, in one piece; null where the tensor ring does not hold them.
  const uint8_t* elements(const tensor_descriptor& tensor) const noexcept {
    const bool held =
        (tensor.flags & tensor_descriptor::stored) != 0 && state->tensors.holds(tensor.position);
    return held ? at_offset<uint8_t>(state, state->layout.tensors_at + tensor.position.offset)
                : nullptr;
  }
};

struct snapshot_access {
  template <class Snapshot>
  static const snapshot_view& view(const Snapshot& held) noexcept {
    return held.view_;
  }
};

}  // namespace detail

template <class Config>
class FLATRING_DETAIL_SWITCHED snapshot {
 public:
  explicit snapshot(tracer<Config>& source) noexcept {
    auto& recorder = detail::tracer_access::recorder(source);
    if constexpr (detail::enabled) {
      detail::zero_words(&view_, sizeof view_);
      view_.losses[status::not_attached] = recorder.unattached_events();
      detail::date_open_spans(recorder);
      if (recorder.state() != nullptr) latch(*recorder.state());
    } else {
      view_ = {};
    }
  }

  ~snapshot() {
    if (!detail::enabled || view_.state == nullptr) return;
    const typename recorder_type::scoped_lock lock;
    --view_.state->events.pins;
  }

  snapshot(const snapshot&) = delete;
  snapshot& operator=(const snapshot&) = delete;

  // Gives the space back and takes the reported losses off the counts. The snapshot is then empty.
  // Does nothing, and returns false, while another snapshot of the same tracer is held, or while
  // it has interrupted fold().
  bool consume() noexcept {
    if (!detail::enabled || view_.state == nullptr) return true;
    detail::tracer_state& state = *view_.state;
    if (!detail::folder<Config>::fold_before_freeing(state, 1)) return false;
    {
      const typename recorder_type::scoped_lock lock;
      if (state.events.pins != 1) return false;
      state.checksum = 0;
      paging::ring(state).release(view_.pages);
      if (Config::tensor_bytes != 0 && state.tensors.holds(view_.tensors_end)) {
        state.tensors.release_until(view_.tensors_end);
      }
      state.unread_event = view_.first_event = view_.end_event;
      state.frozen_in_gaps = 0;
      view_.pages = 0;
    }
    for (size_t reason = 0; reason != detail::status_count; ++reason) {
      const typename recorder_type::scoped_lock lock;
      state.losses.by_status[reason] -= view_.losses.by_status[reason];
      view_.losses.by_status[reason] = 0;
    }
    recorder_type::port::publish(&state, sizeof(detail::image_header));
    return true;
  }

 private:
  friend struct detail::snapshot_access;
  using recorder_type = detail::recorder<Config>;
  using paging = detail::event_pages<Config>;

  FLATRING_DETAIL_INLINE void latch(detail::tracer_state& state) noexcept {
    const typename recorder_type::scoped_lock lock;
    paging::seal(state);
    ++state.events.pins;
    view_.state = &state;
    view_.first_page = state.events.oldest;
    view_.pages = paging::ring(state).pages_held();
    view_.first_event = state.unread_event;
    view_.end_event = state.next.first_event;
    view_.catalog_used = state.catalog_used;
    if constexpr (Config::tensor_bytes != 0) view_.tensors_end = state.tensors.finished_until();
    detail::copy_slots(&view_.losses, &state.losses, sizeof state.losses / detail::slot_bytes);
  }

  detail::snapshot_view view_;
};

}  // namespace flatring
