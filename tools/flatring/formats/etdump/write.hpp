// SPDX-License-Identifier: MIT
//
// Writes traces as one ETDump and its debug buffer, with the encoder that the firmware uses.
#pragma once

#include <functional>
#include <span>

#include "formats/etdump/shown_tables.hpp"
#include "model/trace.hpp"

namespace flatring::host {

using byte_consumer = std::function<void(byte_view)>;

// `tables` shows `traces`. What it leaves out or changes goes in the supplement, so that the dump
// reads back as the same traces. `tensors` is not called if there are no tensor bytes.
void write_etdump(std::span<const trace> traces, shown_tables& tables, const byte_consumer& dump,
                  const byte_consumer& tensors);

}  // namespace flatring::host
