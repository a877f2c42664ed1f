// SPDX-License-Identifier: MIT
//
// Chooses among the traces of one file: as --pick says, or else openly.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/registry.hpp"
#include "model/trace.hpp"

namespace flatring::host {

// Returns at least one trace, named after the file. Where the file holds several and `pick` is
// empty, it lists them to the observer, and throws if some of them may be stale.
std::vector<trace> pick_traces(std::vector<piece> pieces, const std::string& file,
                               std::string_view pick, observer& watcher);

}  // namespace flatring::host
