// SPDX-License-Identifier: MIT
//
// A frame builder that packs pages. One frame gathers many, so it stays open between drains, and
// the page that is being filled stays in the ring. Both leave when the events in them are due.
#pragma once

#include "frame_builder.hpp"
#include "page_packer.hpp"

namespace flatring::detail {

// Frames are as large as the largest page. There is room for a name to each site.
template <class Config>
using roomy_builder =
    frame_builder<Config, larger(max_page_bytes, page_packer<Config>::least_frame_bytes),
                  static_cast<uint32_t>(buckets_for(Config::stream_sites) / 2)>;

// All zero is the initial state.
template <class Config>
class packed_builder : public roomy_builder<Config> {
  using base = roomy_builder<Config>;

  static_assert(Config::stream_hold_ms <= 1000, "flatring: lower stream_hold_ms to 1000 or less");

 public:
  void begin(uint32_t stream) noexcept {
    base::begin(stream);
    packer_.start_afresh();
  }

  // The open frame has the buffer. While this is true, build nothing but pages() or close().
  bool is_open() const noexcept { return used_ != 0; }
  bool holds_events() const noexcept { return is_open() || packer_.has_page(); }
  uint32_t pages_taken() const noexcept { return pages_taken_; }

  void status(tracer_state& state, frame_type type, uint32_t first_event) noexcept {
    base::status(state, type, first_event, packer_.has_page() ? &packer_.header() : nullptr);
  }

  // Makes all events due, if they were last due stream_hold_ms ago. Without a rate, the time
  // allowed is 2^24 ticks.
  void note_time(uint64_t now, uint64_t hz) noexcept {
    constexpr uint32_t ms = Config::stream_hold_ms;
    // Takes a second for 1,024 ms, to do without division.
    const uint32_t ticks =
        static_cast<uint32_t>(hz >> 10) * ms + (static_cast<uint32_t>(hz) % 1024 * ms >> 10);
    if (now - due_at_ < (hz != 0 || ms == 0 ? ticks : uint32_t{1} << 24)) return;
    due_at_ = now;
    make_due();
  }
  void make_due() noexcept { is_due_ = true; }

  // Packs up to `pages_left` pages of the ring, and counts them off. Returns `built` for a frame
  // that is full or due.
  FLATRING_DETAIL_OUTLINE build_result pages(tracer_state& state, uint32_t& pages_left) noexcept {
    // A fault has ended the last call half way, and its handler drains.
    if (is_packing_) packer_.start_afresh();
    for (is_packing_ = false;;) {
      if (!packer_.has_page()) {
        const build_result taken =
            pages_left == 0
                ? build_result::nothing
                : base::take_page(state, *at_offset<page_header>(packer_.page_room()), is_due_);
        if (taken == build_result::retry) return taken;
        if (taken == build_result::nothing) {
          pages_left = 0;
          const bool sends = is_due_ && is_open();
          is_due_ = false;
          return sends ? close() : taken;
        }
        --pages_left;
        ++pages_taken_;
        packer_.begin_page();
      }
      if (is_open() && packer_.needs_reset()) return close();
      pack();
      if (packer_.has_page()) return close();
    }
  }

  // Ends the open frame.
  FLATRING_DETAIL_OUTLINE build_result close() noexcept {
    uint32_t bytes = used_;
    used_ = 0;
    while (bytes % 4 != 0) *base::template payload<uint8_t>(bytes++) = item_tag::padding;
    packer_.close_frame();
    last_sequence_ = base::frame_.header.sequence + 1;
    return base::finish(frame_type::packed, bytes);
  }

 private:
  FLATRING_DETAIL_INLINE void pack() noexcept {
    is_packing_ = true;
    keep_order();
    auto* const first = base::template payload<uint8_t>();
    uint8_t* const out =
        is_open() ? first + used_
                  : packer_.open_frame(first, base::frame_.header.sequence + 1 - last_sequence_);
    const auto note = [this](const slot* from, const slot* to) { return note_names(from, to); };
    used_ = static_cast<uint16_t>(packer_.pack(out, first + base::payload_capacity, note) - first);
    keep_order();
    is_packing_ = false;
  }

  // False where the set of names is full, and has to be sent before it can start again.
  FLATRING_DETAIL_OUTLINE bool note_names(const slot* from, const slot* to) noexcept {
    auto& literals = base::literals_;
    for (;; literals.clear()) {
      for_each_name<Config::kinds>(from, to, [&literals](name_ref name) { literals.add(name); });
      if (!literals.full()) return true;
      if (literals.any_unsent()) return false;
    }
  }

  uint64_t due_at_ = 0;
  uint32_t last_sequence_ = 0;
  uint32_t pages_taken_ = 0;
  uint16_t used_ = 0;  // of the open frame's payload
  bool is_due_ = false;
  bool is_packing_ = false;
  page_packer<Config> packer_;
};

}  // namespace flatring::detail
