// SPDX-License-Identifier: MIT
//
// The output of `flatring summary`, for people and for scripts.
#pragma once

#include <string>

#include "reports/summary/summary.hpp"
#include "support/text_page.hpp"

namespace flatring::host {

// A section with nothing to say is left out.
std::string summary_text(const timeline& axis, const summary& report, text_page page);

std::string summary_json(const timeline& axis, const summary& report);

}  // namespace flatring::host
