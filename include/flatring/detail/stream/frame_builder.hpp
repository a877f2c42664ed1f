// SPDX-License-Identifier: MIT
//
// Copies one part of a tracer's memory into a frame. scheduler.hpp says which, and when.
//
// Pages and tensors are copied with interrupts on and nothing pinned. The copy counts only if the
// ring still holds the original afterwards, so recording never waits for a stream.
#pragma once

#include "../../format/frames.hpp"
#include "../recording/catalog_writer.hpp"
#include "../statistics/folder.hpp"
#include "crc.hpp"
#include "literal_set.hpp"

namespace flatring::detail {

// `retry`: a snapshot or fold() holds the rings, or the oldest data was overwritten during the
// copy.
enum class build_result : uint8_t { built, nothing, retry };

constexpr uint32_t larger(uint32_t a, uint32_t b) noexcept { return a < b ? b : a; }

// LeastPayload and LeastNames are for a derived builder that needs more than plain pages do.
template <class Config, uint32_t LeastPayload = 0, uint32_t LeastNames = 0>
class frame_builder {
  using recorder_type = recorder<Config>;
  using paging = event_pages<Config>;
  using sizes = layout<Config>;
  using scoped_lock = typename recorder_type::scoped_lock;

 public:
  static constexpr uint32_t payload_capacity =
      larger(larger(larger(sizes::page_bytes, LeastPayload), sizeof(image_header)),
             4 + entry_bytes(static_cast<uint32_t>(Config::max_name_length) + 1));
  static_assert(payload_capacity <= max_frame_payload);

  // The last frame that was built.
  const uint8_t* data() const noexcept { return at_offset<uint8_t>(&frame_); }
  uint32_t size() const noexcept {
    return uint32_t{sizeof(frame_header)} + frame_.header.payload_bytes + frame_crc_bytes;
  }

  // Starts the numbering anew.
  void begin(uint32_t stream) noexcept {
    frame_header& header = frame_.header;
    copy_bytes(header.marker, frame_marker, sizeof frame_marker);
    header.version = frame_version;
    header.flags = (sizes::port::stamps_count_down ? frame_header::stamps_count_down : 0) |
                   (sizeof(void*) > 4 ? frame_header::wide_pointers : 0);
    header.stream = stream;
    header.sequence = UINT32_MAX;
    literals_.clear();
  }

  // While this is true, build nothing but literals().
  bool owes_literals() const noexcept { return literals_.any_unsent(); }
  void repeat_literals() noexcept { literals_.mark_all_unsent(); }

  void literals(const tracer_state& state) noexcept {
    uint32_t used = 0;
    literals_.send_each([&](name_ref name) {
      const char* const text = name_text(state, 0, name);
      const uint32_t length = bounded_length(text, max_literal_length);
      const uint32_t bytes = sizeof name + length + 1;
      if (entry_bytes(bytes) > payload_capacity - used) return false;
      auto* const entry = payload<entry_head>(used);
      used += entry_bytes(bytes);
      store_word(frame_.payload, used - 4, 0);  // the text's zero, and the padding
      entry->kind = entry_kind::literal;
      entry->bytes = static_cast<uint16_t>(bytes);
      store_word(entry + 1, 0, name);
      copy_bytes(at_offset<char>(entry + 1, sizeof name), text, length);
      return true;
    });
    finish(frame_type::literals, used);
  }

  // `unsent` is a page that has left the ring and is not all sent, if there is one.
  void status(tracer_state& state, frame_type type, uint32_t first_event,
              const page_header* unsent = nullptr) noexcept {
    auto& copy = *payload<image_header>();
    copy_bytes(&copy, &state, sizeof copy);
    {
      const scoped_lock lock;
      const auto pages = paging::ring(state);
      copy_slots(&copy.losses, &state.losses, sizeof copy.losses / slot_bytes);
      copy.clock_hz = state.clock_hz;
      copy.next.first_event =
          pages.empty() ? state.next.first_event
                        : pages.template header<page_header>(state.events.oldest).first_event;
    }
    if (unsent != nullptr) copy.next.first_event = unsent->first_event;
    copy.unread_event = first_event;
    // Without the magic, a reader cannot mistake this frame for the start of a RAM image.
    copy.layout.magic[0] = copy.layout.magic[1] = copy.check = 0;
    note_literals([&](auto note) { note(copy.next.run_name); });
    finish(type, sizeof copy);
  }

  // Takes the oldest page out of the ring, and copies it to `copy`. Without `may_seal`, it leaves
  // the page that is being filled.
  FLATRING_DETAIL_INLINE static build_result take_page(tracer_state& state, page_header& copy,
                                                       bool may_seal) noexcept {
    auto pages = paging::ring(state);
    const page_header* oldest = nullptr;
    uint32_t bytes = sizeof(page_header);
    uint16_t sequence = 0;
    uint32_t first_event = 0;
    {
      const scoped_lock lock;
      if (pages.empty()) return build_result::nothing;
      if (state.events.pins != 0) return build_result::retry;
      oldest = &pages.template header<page_header>(state.events.oldest);
      if (oldest == state.filling) {
        if (!may_seal) return build_result::nothing;
        paging::seal(state);
      }
      bytes += smaller<uint32_t>(oldest->slots, sizes::page_slots) * slot_bytes;
      sequence = oldest->sequence;
      first_event = oldest->first_event;
    }
    if (!folder<Config>::fold_before_freeing(state, 0)) return build_result::retry;
    copy_bytes(&copy, oldest, bytes);
    {
      const scoped_lock lock;
      oldest = &pages.template header<page_header>(state.events.oldest);
      if (state.events.pins != 0 || pages.empty() || oldest->sequence != sequence ||
          oldest->first_event != first_event) {
        return build_result::retry;
      }
      state.checksum = 0;
      pages.release(1);
      state.unread_event = first_event + copy.events;
      sizes::port::publish(&state, sizeof(image_header));
    }
    return build_result::built;
  }

  // Sends the oldest page as it is.
  build_result page(tracer_state& state) noexcept {
    page_header& copy = *payload<page_header>();
    const build_result taken = take_page(state, copy, true);
    if (taken != build_result::built) return taken;
    const uint32_t bytes =
        uint32_t{sizeof copy} + smaller<uint32_t>(copy.slots, sizes::page_slots) * slot_bytes;
    note_literals([&](auto note) {
      note(copy.run_name);
      for_each_name<Config::kinds>(payload<slot>(sizeof copy), payload<slot>(bytes), note);
    });
    return finish(frame_type::page, bytes);
  }

  // Takes the oldest bytes out of the tensor ring, if they lie before `goal`.
  build_result tensors(tracer_state& state, ring_position goal) noexcept {
    byte_ring& ring = state.tensors;
    ring_position from{};
    uint32_t end = 0;
    {
      const scoped_lock lock;
      if (!ring.tail.is_before(goal)) return build_result::nothing;
      if (state.events.pins != 0) return build_result::retry;
      from = ring.tail;
      if (from.lap != goal.lap && from.offset >= ring.lap_end) from = {0, goal.lap};
      end = from.lap != goal.lap ? ring.lap_end : goal.offset;
    }
    const uint32_t bytes = smaller<uint32_t>(end - from.offset, payload_capacity - sizeof from);
    store_word(frame_.payload, offsetof(ring_position, offset), from.offset);
    store_word(frame_.payload, offsetof(ring_position, lap), from.lap);
    copy_bytes(payload<uint8_t>(sizeof from),
               at_offset<uint8_t>(&state, sizes::tensors_at + from.offset), bytes);
    {
      const scoped_lock lock;
      if (state.events.pins != 0 || !ring.holds(from)) return build_result::retry;
      state.checksum = 0;
      ring.release_until({from.offset + bytes, from.lap});
      sizes::port::publish(&state, sizeof(image_header));
    }
    return bytes != 0 ? finish(frame_type::tensors, sizeof from + bytes) : build_result::nothing;
  }

  // Sends the catalog's entries from `offset` on, and moves `offset` past those that fit the frame.
  build_result catalog(tracer_state& state, uint32_t& offset) noexcept {
    const auto* const entries = at_offset<uint8_t>(&state, sizes::catalog_at + offset);
    const uint32_t available = smaller(state.catalog_used - offset, payload_capacity - 4);
    uint32_t bytes = 0;
    keep_order();
    for_each_entry(entries, available, [&](uint32_t at, entry_head head, const void*) {
      // Wait for an entry that is being written, unless a fault has ended its writer.
      if (at == bytes && (head.kind != entry_kind::pending || state.frozen != 0)) {
        bytes += entry_bytes(head.bytes);
      }
    });
    if (bytes == 0) return build_result::nothing;
    store_word(frame_.payload, 0, offset);
    copy_bytes(payload<uint8_t>(4), entries, bytes);
    offset += bytes;
    note_literals([&](auto note) { for_each_described_name(payload<uint8_t>(4), bytes, note); });
    return finish(frame_type::catalog, 4 + bytes);
  }

  // The same for the ledger.
  build_result ledger(tracer_state& state, uint32_t& offset) noexcept {
    constexpr uint32_t ledger_bytes = sizes::catalog_at - sizes::open_spans_at;
    if (offset == ledger_bytes) return build_result::nothing;
    store_word(frame_.payload, 0, offset);
    uint32_t used = 4;
    for (; offset != ledger_bytes && used + ledger_entry_bytes <= payload_capacity;
         offset += ledger_entry_bytes) {
      const scoped_lock lock;
      copy_slots(payload<slot>(used), at_offset<slot>(&state, sizes::open_spans_at + offset),
                 ledger_entry_bytes / slot_bytes);
      if (load_word(frame_.payload, used) != 0) used += ledger_entry_bytes;
    }
    note_literals([&](auto note) { for_each_name_in_ledger(payload<slot>(4), used - 4, note); });
    return finish(frame_type::ledger, used);
  }

  // A frame whose payload the caller has written to room(). `walk` is as for note_literals().
  void* room() noexcept { return frame_.payload; }
  template <class Walk>
  build_result other(frame_type type, uint32_t bytes, Walk walk) noexcept {
    note_literals(walk);
    return finish(type, bytes);
  }

 protected:
  template <class T>
  FLATRING_DETAIL_INLINE T* payload(size_t offset = 0) noexcept {
    return at_offset<T>(frame_.payload, offset);
  }

  // walk(note) calls note(name) for each name in the payload. A set that fills up starts again
  // with these names alone, which always fit.
  template <class Walk>
  FLATRING_DETAIL_INLINE void note_literals(Walk walk) noexcept {
    for (;; literals_.clear()) {
      walk([this](name_ref name) __attribute__((always_inline)) { literals_.add(name); });
      if (!literals_.full()) return;
    }
  }

  // `bytes` is a multiple of four.
  FLATRING_DETAIL_OUTLINE build_result finish(frame_type type, uint32_t bytes) noexcept {
    frame_.header.type = type;
    frame_.header.payload_bytes = static_cast<uint16_t>(bytes);
    ++frame_.header.sequence;
    store_word(frame_.payload, bytes,
               crc32<Config::large_crc_table>(&frame_, sizeof(frame_header) + bytes));
    sizes::port::publish(&frame_, size());  // for DMA
    return build_result::built;
  }

  struct alignas(image_header) {
    frame_header header;
    uint32_t payload[(payload_capacity + frame_crc_bytes) / 4];
  } frame_ = {};
  literal_set<larger(Config::stream_names, LeastNames)> literals_;
};

}  // namespace flatring::detail
