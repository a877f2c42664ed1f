// SPDX-License-Identifier: MIT
//
// Logs that a container or a CI system keeps as JSON records, with the console's text in strings.
#pragma once

#include <optional>
#include <string>

#include "support/bytes.hpp"

namespace flatring::host {

// The console's text, if the bytes begin with such a record or an array of them. Lines that are no
// JSON stay as they are. Linear in the bytes.
std::optional<std::string> unwrap_json_log(byte_view bytes);

}  // namespace flatring::host
