// SPDX-License-Identifier: MIT
//
// Verifies the checksum that freeze() left in an image.
#pragma once

#include <cstdint>
#include <flatring/format/image.hpp>

#include "model/trace.hpp"

namespace flatring::host {

// True if the image has a checksum that holds; `health` learns the outcome. `memory` is as much of
// the image as is there, `offset` its place in the input, and `header` its sound header.
// A write that the freeze interrupted may have added a record since, which no checksum covers.
// `header` is then set back to leave that out, and counts it as refused.
bool verify_image(byte_view memory, uint64_t offset, detail::image_header& header,
                  trace_health& health);

}  // namespace flatring::host
