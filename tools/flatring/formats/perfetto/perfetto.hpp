// SPDX-License-Identifier: MIT
//
// Writes Perfetto's protobuf trace: a group of tracks for each trace: its lanes and its series.
#pragma once

#include "platform/files.hpp"
#include "support/observer.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

// Perfetto knows only nanoseconds. With no clock rate each tick is stored as one, and the
// groups' names say so.
void write_perfetto(const timeline& axis, output_file& file, observer& watcher);

}  // namespace flatring::host
