// SPDX-License-Identifier: MIT
#include "formats/native/page_times.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <flatring/format/walk.hpp>
#include <optional>
#include <vector>

namespace flatring::host {
namespace {

enum class page_fit : uint8_t {
  fits,
  runs_over,    // the stamps run past the limit, and each step forwards is believable
  steps_back,   // they run past it, and some step looks like one backwards
  stray_stamp,  // they would fit but for a single one, which is therefore wrong
};

// `limit` is a time that the device stated after the page's last record.
page_fit fit_of(byte_view page, const detail::image_layout& layout, std::optional<uint64_t> limit) {
  constexpr uint64_t wrap = uint64_t{1} << 32;
  constexpr size_t max_slots = detail::max_page_bytes / detail::slot_bytes;
  alignas(detail::page_header) std::array<detail::slot, max_slots> slots;
  std::memcpy(slots.data(), page.data(), page.size());
  const uint32_t mask =
      (layout.flags & detail::image_layout::stamps_count_down) != 0 ? UINT32_MAX : 0;

  // The times since the device last stated one in full, which it does at least once a wrap.
  auto context = load<detail::page_header>(page);
  std::array<uint64_t, max_slots> times;
  size_t count = 0;
  times[count++] = context.time;
  const detail::slot* const end = slots.data() + page.size() / detail::slot_bytes;
  for (const detail::slot* at = slots.data() + sizeof context / detail::slot_bytes; at != end;) {
    const uint32_t head = at->words[0];
    const uint32_t length = detail::record_slots(at, end);
    if (length == 0) break;
    if (detail::is_short(head) || (head & detail::head_stamped) != 0) {
      context.time = detail::extend_time(context.time, at->words[3] ^ mask);
      times[count++] = context.time;
    } else if (detail::kind_of(head) == detail::record_kind::time) {
      const uint64_t stated = detail::at_offset<detail::time_record>(at)->time;
      if (stated < context.time) {
        limit = stated;
        break;
      }
      count = 0;
      times[count++] = context.time = stated;
    }
    at += length;
  }
  if (context.time - times[0] < wrap && context.time <= limit.value_or(UINT64_MAX)) {
    return page_fit::fits;
  }

  if (limit) times[count++] = detail::extend_time(context.time, static_cast<uint32_t>(*limit));
  const bool one_wrap_over = times[count - 1] - times[0] < wrap + wrap / 2;
  page_fit fit = page_fit::runs_over;
  for (size_t index = 1; index != count; ++index) {
    if (times[index] - times[index - 1] >= wrap / 2) fit = page_fit::steps_back;
    if (one_wrap_over && index >= 2 && times[index] - times[index - 2] >= wrap) {
      return page_fit::stray_stamp;
    }
  }
  return fit;
}

}  // namespace

void drop_misfits(tracer_piece& piece, page_origin origin) {
  std::vector<stored_page>& pages = piece.pages;
  std::vector<damage>& damaged = piece.health.damaged;
  const detail::image_header& header = piece.header;
  std::vector<page_fit> fits(pages.size());
  std::optional<uint64_t> limit;
  if (header.frozen != 0) limit = header.frozen_at;
  for (size_t index = pages.size(); index-- != 0;) {
    const detail::page_header stated = pages[index].header();
    // The ring went on to later pages, which are not here. Its header has the time of the last.
    if (!limit && origin == page_origin::live &&
        static_cast<uint16_t>(header.next.sequence - stated.sequence) > 1) {
      limit = header.next.time;
    }
    fits[index] = fit_of(pages[index].bytes, header.layout, limit);
    limit = stated.time;
  }

  // A writer that overtakes the copy tears the oldest page first.
  const auto misfits = fits.size() - static_cast<size_t>(std::ranges::count(fits, page_fit::fits));
  const bool oldest_is_torn = origin == page_origin::perhaps_live && pages.size() > 1 &&
                              misfits == 1 && fits[0] == page_fit::steps_back;
  size_t kept = 0;
  for (size_t index = 0; index != pages.size(); ++index) {
    const stored_page page = pages[index];
    if (fits[index] != page_fit::fits && (origin == page_origin::live || oldest_is_torn)) {
      damaged.push_back({page.offset, page.bytes.size(),
                         "the times in a page are out of order: it is corrupt, or changed while it "
                         "was copied"});
    } else if (fits[index] == page_fit::stray_stamp) {
      damaged.push_back({page.offset, page.bytes.size(),
                         "a time in a page is out of order with those around it: it is corrupt"});
    } else {
      pages[kept++] = page;
    }
  }
  pages.resize(kept);
}

}  // namespace flatring::host
