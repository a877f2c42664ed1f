// SPDX-License-Identifier: MIT
#include "model/origins.hpp"

#include <set>
#include <string_view>

namespace flatring::host {

const std::vector<source_operator>& origins_of(const trace& source, const event& item,
                                               const instruction_label& known) {
  if (known.delegated.empty() || delegate_of(source, item) == nullptr) return known.origins;
  const auto own = known.delegated.find(label(source, item));
  return own != known.delegated.end() ? own->second : known.origins;
}

std::string modules_of(const std::vector<source_operator>& origins) {
  std::string text;
  std::set<std::string_view> seen;
  for (const source_operator& origin : origins) {
    if (origin.module.empty() || !seen.insert(origin.module).second) continue;
    text += (text.empty() ? "" : ", ") + origin.module;
  }
  return text;
}

std::string source_line_of(const std::vector<source_operator>& origins) {
  for (const source_operator& origin : origins) {
    if (!origin.source_line.empty()) return origin.source_line;
  }
  return {};
}

}  // namespace flatring::host
