// SPDX-License-Identifier: MIT
//
// The sections of an ETDump. Every link leads to a later section, or forwards within its own.
#pragma once

#include "../flatbuffer/encoder.hpp"

namespace flatring::detail::etdump {

// In the order of the output.
namespace section {
enum : unsigned {
  head,        // the size, the identifier, the vtables, the root table and the vector of runs
  runs,        // a RunData table for each run
  lists,       // each run's vectors and name
  cells,       // for each event, an Event with its ProfileEvent, AllocationEvent or DebugEvent
  allocators,  // Allocator tables
  details,     // Value and TensorList tables, and an event's table that is too large for its cell
  payloads,    // scalars and Tensor tables
  supplement,  // what ETDump has no field for, and the strings and metadata that tables link to
  tensors,     // the debug buffer, which is a file of its own
  count
};
}  // namespace section

using dump_encoder = flatbuffer::encoder<section::count, section::tensors>;

// These two are known once the dump has been measured.
FLATRING_DETAIL_INLINE size_t dump_bytes(const dump_encoder& out) noexcept {
  return out.start(section::tensors);
}
FLATRING_DETAIL_INLINE size_t tensor_bytes(const dump_encoder& out) noexcept {
  return out.start(section::count) - dump_bytes(out);
}

}  // namespace flatring::detail::etdump
