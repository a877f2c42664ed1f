// SPDX-License-Identifier: MIT
//
// Reads a tracer's header of any version into the struct of the present one.
#pragma once

#include <algorithm>
#include <cstddef>
#include <flatring/format/image.hpp>
#include <optional>

#include "support/bytes.hpp"

namespace flatring::host {

// The size of the header of version 1. No later one is smaller.
inline constexpr size_t least_header_bytes = 256;

// Any number of counts, by status. Those past the room for them are added to the last.
inline detail::loss_counts losses_of(byte_view counts) {
  detail::loss_counts losses{};
  for (size_t index = 0; index < counts.size() / 4; ++index) {
    uint32_t& count = losses.by_status[std::min(index, detail::status_room - 1)];
    count += std::min(load<uint32_t>(counts, 4 * index), UINT32_MAX - count);
  }
  return losses;
}

// The header that `bytes` begin with, or nothing if they end inside it. Its layout keeps the
// version and the size that were stored. Nothing is verified: see detail::is_sound().
inline std::optional<detail::image_header> header_of(byte_view bytes) {
  using detail::image_header;
  if (bytes.size() < least_header_bytes) return std::nullopt;
  const auto layout = load<detail::image_layout>(bytes);
  constexpr size_t moved_at = offsetof(image_header, clock_hz);
  constexpr size_t counts_at = offsetof(image_header, losses);
  image_header header{};
  auto* const into = detail::at_offset<uint8_t>(&header);
  if (layout.version == 1) {
    // Its 16 counts stand before the clock's rate, and it has no checksum.
    const byte_view counts = bytes.subspan(moved_at, least_header_bytes - counts_at);
    std::ranges::copy(bytes.first(moved_at), into);
    std::ranges::copy(bytes.subspan(moved_at + counts.size(), counts_at - moved_at),
                      into + moved_at);
    header.losses = losses_of(counts);
    header.checksum = 0;
  } else {
    const size_t size = std::max<size_t>(layout.header_bytes, least_header_bytes);
    if (size > bytes.size()) return std::nullopt;
    std::ranges::copy(bytes.first(counts_at), into);
    header.losses = losses_of(bytes.subspan(counts_at, size - counts_at));
  }
  return header;
}

}  // namespace flatring::host
