// SPDX-License-Identifier: MIT
//
// What `flatring compare` prints: a table for people, or one JSON object.
#pragma once

#include <string>
#include <vector>

#include "reports/compare/pairs.hpp"

namespace flatring::host {

std::string comparison_text(const std::vector<tensor_pair>& pairs);
std::string comparison_json(const std::vector<tensor_pair>& pairs,
                            const std::vector<std::string>& warnings);

}  // namespace flatring::host
