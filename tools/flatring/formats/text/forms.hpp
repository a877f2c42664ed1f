// SPDX-License-Identifier: MIT
//
// The families of text forms. Each reader adds its dumps to `results`.
#pragma once

#include <memory>

#include "formats/text/scan.hpp"

namespace flatring::host {

// Plain base64, and the three console layouts of ExecuTorch's Arm runner.
std::unique_ptr<form_reader> make_base64_reader(dump_list& results);

// Rows of hex bytes or words, with or without addresses; Intel HEX and S-records.
std::unique_ptr<form_reader> make_listing_reader(dump_list& results);

// C arrays, and gdb's `p/x`.
std::unique_ptr<form_reader> make_array_reader(dump_list& results);

}  // namespace flatring::host
