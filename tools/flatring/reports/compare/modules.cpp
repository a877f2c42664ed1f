// SPDX-License-Identifier: MIT
#include "reports/compare/modules.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

namespace flatring::host {
namespace {

// By a module's path: the instruction whose result is its output, or none where no result is.
using module_ends = std::map<std::string, std::optional<std::pair<int32_t, int32_t>>>;

// Later operators overwrite what earlier ones put. "block.conv" also belongs to "block".
void add_module_ends(module_ends& ends, const instruction_labels& labels) {
  for (const auto& [place, label] : labels) {
    for (const source_operator& origin : label.origins) {
      const bool is_last = &origin == &label.origins.back();
      for (std::string path = origin.module; !path.empty();) {
        ends[path] = is_last ? std::optional(place) : std::nullopt;
        const size_t dot = path.rfind('.');
        path.resize(dot == path.npos ? 0 : dot);
      }
    }
  }
}

}  // namespace

void place_by_module(std::vector<logged_tensor>& references, const std::vector<std::string>& names,
                     std::span<const trace> traces) {
  module_ends ends;
  for (const trace& source : traces) {
    add_module_ends(ends, source.instructions);
    for (const auto& [name, labels] : source.run_instructions) add_module_ends(ends, labels);
  }
  if (std::ranges::none_of(names, [&](const auto& name) { return ends.contains(name); })) return;
  std::map<std::pair<int32_t, int32_t>, size_t> taken;
  for (size_t index = 0; index < names.size(); ++index) {
    const auto end = ends.find(names[index]);
    logged_tensor& item = references[index];
    // Flatten and Dropout leave no instruction. Their names, such as "3", must not be read as one.
    if (end == ends.end() && item.site.instruction < 0) continue;
    const tensor* content = std::exchange(item, logged_tensor()).content;
    item.content = content;
    item.name = names[index];
    item.named_by_module = true;
    if (end == ends.end() || !end->second) {
      item.site.delegate_text = names[index];
      continue;
    }
    std::tie(item.site.chain, item.site.instruction) = *end->second;
    // A block and its last layer have one output. The inner name tells more.
    const auto [rival, is_first] = taken.try_emplace(*end->second, index);
    if (is_first) continue;
    const bool is_inner = names[index].size() > names[rival->second].size();
    references[is_inner ? std::exchange(rival->second, index) : index].content = nullptr;
  }
  std::erase_if(references, [](const logged_tensor& item) { return item.content == nullptr; });
}

}  // namespace flatring::host
