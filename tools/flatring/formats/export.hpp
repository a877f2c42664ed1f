// SPDX-License-Identifier: MIT
//
// The formats of `flatring export`. Each writes its files whole or not at all.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

struct export_request {
  const std::vector<trace>& traces;
  std::filesystem::path output;
  bool exact = false;
  std::vector<std::string> inputs;  // the captures' paths, which nothing may overwrite
};

void export_etdump(const export_request& request);
void export_perfetto(const export_request& request);
void export_rocpd(const export_request& request);
void export_csv(const export_request& request);
void export_npy(const export_request& request);
void export_html(const export_request& request);

}  // namespace flatring::host
