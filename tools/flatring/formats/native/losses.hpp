// SPDX-License-Identifier: MIT
//
// Says why the events in a boot's gaps are missing, from what the device counted in each piece.
#pragma once

#include <cstdint>
#include <span>

#include "formats/native/boot.hpp"

namespace flatring::host {

// One piece, and what the reader found on its way through it.
struct piece_losses {
  placed_piece piece;
  uint64_t in_gaps = 0;
  uint64_t never_stored = 0;  // of those, in gaps where no page is missing
  trace_health* share = nullptr;
};

// Fills in the counts, the events lost in transit and the rings' sizes of each share. The pieces
// are in order. `all_arrived` says that no frame is missing, so that a stream's gaps which its last
// counts do not explain were the device's doing.
void share_out_losses(std::span<const piece_losses> pieces, bool all_arrived);

// The damage of a stream whose next frame should have had the number `expected`.
damage frames_missing_before(const frame_run& run, uint64_t expected);

// For a trace that ends with a stream: warns where the device's counts may be incomplete.
void warn_of_stream_end(bool has_status, bool closed, trace_health& health);

}  // namespace flatring::host
