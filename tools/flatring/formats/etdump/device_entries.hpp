// SPDX-License-Identifier: MIT
//
// Reads the supplement of an ETDump that a device wrote: rebuilds the device's pages from it and
// from the spans of the tables, and reads them as those of a RAM image are read.
#pragma once

#include "formats/etdump/supplement.hpp"

namespace flatring::host {

trace read_device_entries(byte_view entries, table_source& tables, etdump_input& input);

}  // namespace flatring::host
