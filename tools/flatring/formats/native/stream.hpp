// SPDX-License-Identifier: MIT
//
// Reads streams of frames. Damage costs only the frames that it touches.
#pragma once

#include "formats/native/record_names.hpp"
#include "formats/native/stream_sorter.hpp"
#include "model/trace.hpp"

namespace flatring::host {

// Throws for a newer format, and for firmware with another build id.
trace read_stream(const stream_location& stream, const literal_source* firmware = nullptr);

}  // namespace flatring::host
