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

instruction_label kernel_label(const trace& source, event item, int32_t chain,
                               int32_t instruction) {
  item.chain = chain;
  item.instruction = instruction;
  const instruction_label* known = model_label(source, item);
  if (known == nullptr) return {};
  instruction_label own = *known;
  own.origins = origins_of(source, item, *known);
  own.delegated.clear();
  // A delegate's event or a dispatch may be only a part of its instruction's work.
  if (item.kind != event_kind::span) own.macs.reset();
  return own;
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
