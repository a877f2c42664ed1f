// SPDX-License-Identifier: MIT
#include "formats/native/frames.hpp"

#include <algorithm>
#include <string_view>

#include "formats/native/header.hpp"

namespace flatring::host {

using detail::frame_header;
using detail::frame_type;

void frame_decoder::feed(byte_view bytes, const consumer& output) {
  if (held_.empty()) return scan(bytes, false, output);
  held_.insert(held_.end(), bytes.begin(), bytes.end());
  scan(held_, false, output);
}

void frame_decoder::finish(const consumer& output) { scan(held_, true, output); }

// Hands over the frames in `bytes`, which begin at held_at_, and holds what may begin another.
void frame_decoder::scan(byte_view bytes, bool at_end, const consumer& output) {
  const std::string_view marker = as_text(detail::frame_marker);
  const std::string_view text = as_text(bytes);
  size_t unfinished = bytes.size();
  for (size_t at = text.find(marker[0]); at < bytes.size(); at = text.find(marker[0], at + 1)) {
    const byte_view rest = bytes.subspan(at);
    if (!marker.starts_with(text.substr(at, marker.size()))) continue;
    const auto header =
        rest.size() >= sizeof(frame_header) ? load<frame_header>(rest) : frame_header{};
    if (header.payload_bytes > detail::max_frame_payload) continue;
    const size_t checked = sizeof header + header.payload_bytes;
    if (rest.size() < checked + detail::frame_crc_bytes) {
      unfinished = std::min(unfinished, at);
      // What follows may be this frame's payload, even where it looks like a frame.
      if (!at_end) break;
    } else if (crc32_of(rest.first(checked)) == load<uint32_t>(rest, checked)) {
      hand_over({header, held_at_ + at, rest.subspan(sizeof header, header.payload_bytes)}, output);
      at += checked + detail::frame_crc_bytes - 1;
      unfinished = bytes.size();
    }
  }
  held_at_ += unfinished;
  if (held_.empty()) {
    held_.assign(bytes.begin() + static_cast<ptrdiff_t>(unfinished), bytes.end());
  } else {
    held_.erase(held_.begin(), held_.begin() + static_cast<ptrdiff_t>(unfinished));
  }
}

// Two boots that keep the same time have the same id, but numbers never go back within one.
void frame_decoder::hand_over(const frame& item, const consumer& output) {
  const auto [entry, is_new] = latest_.try_emplace(item.header.stream);
  numbering& last = entry->second;
  const auto step = static_cast<int32_t>(item.header.sequence - last.sequence);
  if (!is_new && step == 0) {
    return output(item, {.stream = last.stream, .repeats = true, .in_place = held_.empty()});
  }

  if (step < 0) last.unpacker = {};
  std::vector<byte_buffer> pages;
  if (item.header.type == frame_type::packed) {
    pages = last.unpacker.unpack(item.header, item.payload);
  }
  const auto page = pages.empty() ? page_header_of(item) : load<detail::page_header>(pages.front());
  last.has_jumped = last.has_jumped || step > 1;
  const bool events_go_back = last.has_jumped && page && last.first_event &&
                              static_cast<int32_t>(page->first_event - *last.first_event) < 0;
  const bool begins = is_new || step < 0 || events_go_back;
  const uint32_t missing = item.header.sequence - (begins ? 0 : last.sequence + 1);
  if (begins) {
    last.stream = streams_++;
    last.first_event.reset();
  }
  last.sequence = item.header.sequence;
  if (page) {
    last.first_event = page->first_event;
    last.has_jumped = false;
  }
  output(item,
         {.stream = last.stream, .begins = begins, .missing = missing, .in_place = held_.empty()});

  frame unpacked{item.header, item.end(), {}, true};
  unpacked.header.type = frame_type::page;
  for (const byte_buffer& bytes : pages) {
    unpacked.payload = bytes;
    output(unpacked, {.stream = last.stream});
  }
}

std::optional<detail::page_header> page_header_of(const frame& item) {
  if (item.header.type != frame_type::page || item.payload.size() < sizeof(detail::page_header)) {
    return std::nullopt;
  }
  return load<detail::page_header>(item.payload);
}

std::optional<detail::image_header> status_of(const frame& item) {
  const frame_type type = item.header.type;
  if (type != frame_type::status && type != frame_type::closing) return std::nullopt;
  return header_of(item.payload);
}

}  // namespace flatring::host
