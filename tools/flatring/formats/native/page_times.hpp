// SPDX-License-Identifier: MIT
//
// Holds the stamps of pages that no checksum covers against the time of the page after each.
//
// A stamp is the low half of a time, so one that is out of order adds a whole wrap to all that
// follows. But stamps also run past the next page where the firmware does not call tick(), or where
// the clock steps. This tells the shapes apart, and leaves those two to the rest of the host.
#pragma once

#include <cstdint>

#include "formats/native/tracer_piece.hpp"

namespace flatring::host {

// How the pages came to the host.
enum class page_origin : uint8_t {
  at_rest,       // from memory that did not change meanwhile
  perhaps_live,  // from a ring that may have been recording
  live,          // from a ring that is known to have been
};

// Takes the corrupt and the torn pages out of the piece, and reports them in its health.
void drop_misfits(tracer_piece& piece, page_origin origin);

}  // namespace flatring::host
