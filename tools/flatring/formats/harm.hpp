// SPDX-License-Identifier: MIT
//
// What consoles, shells and version control do to a binary capture on its way to the host.
// Harm is undone only where a checksum or a verifier proves the result. Otherwise it is named.
#pragma once

#include <vector>

#include "formats/haystack.hpp"

namespace flatring::host {

// Of two ways to read the same input, whether the first shows more of a trace or less damage.
bool reads_better(const std::vector<piece>& one, const std::vector<piece>& other);

// `found` is what the file gave as it is. Where a console put a CR before each LF, replaces that
// with the pieces of the original, or throws if nothing can vouch for them.
void undo_added_returns(byte_view file, const search_options& options, std::vector<piece>& found);

// For a file in which nothing is readable: throws if it shows harm that cannot be undone.
void refuse_if_harmed(byte_view file);

}  // namespace flatring::host
