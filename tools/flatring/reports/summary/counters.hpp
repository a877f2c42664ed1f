// SPDX-License-Identifier: MIT
//
// Sums counters: those of dispatches for each kernel and instruction, the others by name.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "reports/summary/summary.hpp"
#include "time/nesting.hpp"

namespace flatring::host {

class counter_tally {
 public:
  void add(const trace& source, const nesting& tree);
  std::vector<counter_row> rows() const;

 private:
  // By instruction, kernel and counter.
  std::map<std::tuple<int32_t, std::string, std::string>, counter_row> rows_;
};

}  // namespace flatring::host
