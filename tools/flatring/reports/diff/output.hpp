// SPDX-License-Identifier: MIT
//
// The output of `flatring diff`, for people and for scripts.
#pragma once

#include <string>

#include "reports/diff/diff.hpp"
#include "support/text_page.hpp"

namespace flatring::host {

std::string diff_text(const both<std::string>& files, const diff_report& report, text_page page);

std::string diff_json(const diff_report& report);

}  // namespace flatring::host
