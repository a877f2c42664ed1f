// SPDX-License-Identifier: MIT
//
// An event's detail as a flat list of named values, for formats that cannot nest.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

struct property {
  std::string name;
  std::variant<int64_t, uint64_t, double, bool, std::string> value;
  bool nested = false;  // such as an argument, whose name may equal one of ours

  bool is(std::string_view key) const { return !nested && name == key; }
  std::string text() const;
};

// Under the keys of `flatring events`. A list becomes text; a tensor's elements are left out.
std::vector<property> properties_of(const trace& source, const event& item);

}  // namespace flatring::host
