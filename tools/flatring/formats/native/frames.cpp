// SPDX-License-Identifier: MIT
#include "formats/native/frames.hpp"

#include <algorithm>
#include <string_view>

#include "support/crc.hpp"

namespace flatring::host {

using detail::frame_header;
using detail::frame_type;

std::optional<frame> frame_scanner::next() {
  const std::string_view marker = as_text(detail::frame_marker);
  const std::string_view text = as_text(bytes_);
  for (size_t at = text.find(marker, position_); at != std::string_view::npos;
       at = text.find(marker, at + 1)) {
    const byte_view rest = bytes_.subspan(at);
    const auto header =
        rest.size() >= sizeof(frame_header) ? load<frame_header>(rest) : frame_header{};
    if (header.payload_bytes > detail::max_frame_payload) continue;
    const size_t checked = sizeof header + header.payload_bytes;
    if (rest.size() < checked + detail::frame_crc_bytes) {
      unfinished_ = std::min(unfinished_, at);
    } else if (crc32_of(rest.first(checked)) == load<uint32_t>(rest, checked)) {
      position_ = at + checked + detail::frame_crc_bytes;
      unfinished_ = bytes_.size();
      return frame{header, at, rest.subspan(sizeof header, header.payload_bytes)};
    }
  }
  for (size_t length = 1; length != marker.size(); ++length) {
    if (text.substr(position_).ends_with(marker.substr(0, length))) {
      unfinished_ = std::min(unfinished_, text.size() - length);
    }
  }
  position_ = bytes_.size();
  return std::nullopt;
}

frame_order::verdict frame_order::judge(const frame& item) const {
  if (!sequence_) return verdict::continues;
  const auto step = static_cast<int32_t>(item.header.sequence - *sequence_);
  if (step == 0) return verdict::repeats;
  const auto page = page_header_of(item);
  const bool events_go_back = step > 1 && page && first_event_ &&
                              static_cast<int32_t>(page->first_event - *first_event_) < 0;
  return step < 0 || events_go_back ? verdict::other_boot : verdict::continues;
}

uint32_t frame_order::accept(const frame& item) {
  const uint32_t expected = sequence_ ? *sequence_ + 1 : 0;
  sequence_ = item.header.sequence;
  if (const auto page = page_header_of(item)) first_event_ = page->first_event;
  return item.header.sequence - expected;
}

namespace {

template <class Content>
std::optional<Content> content_of(const frame& item, bool is_of_type) {
  if (!is_of_type || item.payload.size() < sizeof(Content)) return std::nullopt;
  return load<Content>(item.payload);
}

}  // namespace

std::optional<detail::page_header> page_header_of(const frame& item) {
  return content_of<detail::page_header>(item, item.header.type == frame_type::page);
}

std::optional<detail::image_header> status_of(const frame& item) {
  const frame_type type = item.header.type;
  return content_of<detail::image_header>(
      item, type == frame_type::status || type == frame_type::closing);
}

}  // namespace flatring::host
