// SPDX-License-Identifier: MIT
//
// Writes Perfetto's protobuf trace: a group of tracks for each trace: its lanes and its series.
#pragma once

#include "system/files.hpp"
#include "trace/timeline.hpp"

namespace flatring::host {

// Perfetto knows only nanoseconds. With no clock rate each tick is stored as one, and the
// groups' names say so.
void write_perfetto(const timeline& axis, output_file& file);

}  // namespace flatring::host
