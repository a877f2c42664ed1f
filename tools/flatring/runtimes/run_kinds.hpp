// SPDX-License-Identifier: MIT
//
// Which runs are of one model, and which are no inference at all.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

// Runs of different names hold different models. What an export adds to a name, as in "Execute #3",
// makes no difference; nor does a serial number, which is known by there being many.
struct run_kinds {
  explicit run_kinds(const trace& source);

  std::vector<std::string> names;
  std::vector<uint32_t> of_run;  // for each of trace::runs, an index into `names`
};

// The complete runs in which ExecuTorch only loaded a program.
uint64_t count_loading_runs(std::span<const trace> traces);

}  // namespace flatring::host
