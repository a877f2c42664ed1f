// SPDX-License-Identifier: MIT
#include "formats/native/frozen_image.hpp"

#include <algorithm>
#include <cstring>
#include <flatring/format/image_checksum.hpp>
#include <flatring/format/walk.hpp>
#include <vector>

#include "formats/native/stored_statistics.hpp"

namespace flatring::host {
namespace {

enum class image_state : uint8_t {
  unchecked,  // it has no checksum, or the capture lacks a part of it
  checked,
  amended,  // the checksum holds, but a count, a description or the build id has changed since
  damaged,
};

// What the checksum says of an image whose ring ended at `end`. Names that were added after the
// freeze change nothing, since no record uses them.
image_state state_with_end(const detail::image_header& image, uint32_t end) {
  const detail::image_layout& layout = image.layout;
  uint32_t sum = detail::checksum_before_catalog(image, end);
  if ((layout.flags & detail::image_layout::has_statistics) != 0) {
    if (!has_room_for_statistics({detail::at_offset<uint8_t>(&image), layout.ledger_at}, image)) {
      return image_state::damaged;
    }
    sum = detail::checksum_statistics(sum, image);
  }
  const auto matches = [&] { return (sum ^ image.checksum) <= detail::late_check_mask; };
  bool amended = detail::late_check(image) != (image.checksum & detail::late_check_mask);
  bool found = matches();
  detail::for_each_entry(detail::at_offset<uint8_t>(&image, layout.catalog_at),
                         std::min(image.catalog_used, layout.tensors_at - layout.catalog_at),
                         [&](uint32_t offset, detail::entry_head head, const void* /*payload*/) {
                           if (found) {
                             amended = amended || head.kind == detail::entry_kind::literal ||
                                       head.kind == detail::entry_kind::description;
                             return;
                           }
                           const uint32_t at = layout.catalog_at + offset;
                           sum = detail::checksum_range(sum, image, at,
                                                        at + detail::entry_bytes(head.bytes));
                           found = matches();
                         });
  return !found ? image_state::damaged : amended ? image_state::amended : image_state::checked;
}

// Null where the newest page holds no record.
const detail::slot* newest_record(const detail::image_header& image, uint32_t end) {
  if (end == 0) return nullptr;
  const auto* const pages = detail::at_offset<uint8_t>(&image, image.layout.pages_at);
  const uint32_t page = end - 1 - (end - 1) % image.layout.page_bytes;
  const auto* const last = detail::at_offset<detail::slot>(pages, end);
  const detail::slot* newest = nullptr;
  for (const auto* at = detail::at_offset<detail::slot>(pages, page + sizeof(detail::page_header));
       at != last && at != newest; at += detail::record_slots(at, last)) {
    newest = at;
  }
  return newest;
}

image_state state_of(byte_view memory, detail::image_header& header) {
  const detail::image_layout& layout = header.layout;
  const size_t size = detail::image_bytes(header);
  if (header.checksum <= detail::late_check_mask || memory.size() < size) {
    return image_state::unchecked;
  }
  const uint32_t end = detail::ring_end(header);
  const uint32_t offsets =
      layout.ledger_at | layout.catalog_at | layout.tensors_at | layout.pages_at;
  if (offsets % detail::slot_bytes != 0 || !detail::is_ring_position(header, end)) {
    return image_state::damaged;
  }
  std::vector<detail::image_header> aligned;
  if (detail::address_of(memory.data()) % alignof(detail::image_header) != 0) {
    aligned.resize(size / sizeof(detail::image_header) + 1);
    std::memcpy(aligned.data(), memory.data(), size);
    memory = {detail::at_offset<uint8_t>(aligned.data()), size};
  }
  const auto& image = *detail::at_offset<detail::image_header>(memory.data());
  const image_state whole = state_with_end(image, end);
  const detail::slot* const late = newest_record(image, end);
  if (whole != image_state::damaged || late == nullptr) return whole;

  const auto earlier_end =
      static_cast<uint32_t>(detail::at_offset<uint8_t>(late) - memory.data() - layout.pages_at);
  const image_state without = state_with_end(image, earlier_end);
  if (without != image_state::damaged) {
    detail::store_word(&header.events.window.cursor, 0,
                       earlier_end + header.address + layout.pages_at);
    const uint32_t head = late->words[0];
    if (detail::is_short(head) || (head & detail::head_event) != 0) ++header.losses[status::frozen];
  }
  return without;
}

}  // namespace

bool verify_image(byte_view memory, uint64_t offset, detail::image_header& header,
                  trace_health& health) {
  const image_state state = state_of(memory, header);
  health.checked = state == image_state::checked;
  if (state == image_state::amended) {
    health.warnings.emplace_back(
        "The image's checksum holds for its events, but not for its counts, descriptions or build "
        "id: they changed after freeze().");
  } else if (state == image_state::damaged) {
    health.damaged.push_back({offset, memory.size(),
                              "the frozen image's checksum does not match, so any figure may be "
                              "wrong; copy it again, or look for a stray write in the firmware"});
  }
  return state == image_state::checked || state == image_state::amended;
}

}  // namespace flatring::host
