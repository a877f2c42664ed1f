// SPDX-License-Identifier: MIT
//
// Finds the trace that an earlier boot left in memory which start-up does not clear.
#pragma once

#include "../storage.hpp"
#include "../values.hpp"

namespace flatring {

// The bytes to send, which the host reads as a RAM image; none after a power-on. Call it with the
// arguments of attach(), and before that, since attach() starts an empty trace.
// Only the header is read. No address in the trace is followed: it may be another build's.
FLATRING_DETAIL_SWITCHED inline bytes_view surviving_trace(const void* memory,
                                                           size_t size) noexcept {
  const size_t skip = (0 - detail::address_of(memory)) % alignof(detail::image_header);
  if (!detail::enabled || memory == nullptr || size < skip + sizeof(detail::image_header))
    return {};
  const auto& header = *detail::at_offset<detail::image_header>(memory, skip);
  if (!detail::is_sound(header)) return {};
  return {&header, detail::smaller<size_t>(detail::image_bytes(header), size - skip)};
}

template <class Config>
bytes_view surviving_trace(const storage<Config>& memory) noexcept {
  return surviving_trace(&memory, sizeof memory);
}

}  // namespace flatring
