// SPDX-License-Identifier: MIT
#include "runtimes/run_kinds.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include "model/runs.hpp"
#include "runtimes/executorch/span_names.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_numbered_models = 4;
constexpr size_t max_kinds = 64;

std::string_view without_number(std::string_view name) {
  return name.substr(0, name.find_last_not_of("0123456789") + 1);
}

std::string_view as_recorded(std::string_view name) {
  constexpr std::string_view partial = " (partial)";
  while (without_number(name).ends_with(" #") && without_number(name) != name) {
    name = name.substr(0, without_number(name).size() - 2);
  }
  if (name.ends_with(partial)) name.remove_suffix(partial.size());
  return name;
}

}  // namespace

run_kinds::run_kinds(const trace& source) {
  std::map<string_id, uint32_t> by_name;
  std::map<std::string_view, std::set<std::string_view>> by_stem;
  for (const run& block : source.runs) {
    if (!by_name.try_emplace(block.name).second) continue;
    const std::string_view name = as_recorded(source.strings[block.name]);
    by_stem[without_number(name)].insert(name);
  }
  for (auto& [id, kind] : by_name) {
    std::string_view name = as_recorded(source.strings[id]);
    if (by_stem[without_number(name)].size() > max_numbered_models) name = without_number(name);
    if (by_stem.size() > max_kinds) name = "";
    kind = static_cast<uint32_t>(std::find(names.begin(), names.end(), name) - names.begin());
    if (kind == names.size()) names.emplace_back(name);
  }
  of_run.reserve(source.runs.size());
  for (const run& block : source.runs) of_run.push_back(by_name[block.name]);
}

uint64_t count_loading_runs(std::span<const trace> traces) {
  uint64_t count = 0;
  for (const trace& source : traces) {
    std::vector<bool> loads(source.strings.size());
    for (string_id id = 0; id < loads.size(); ++id) loads[id] = is_loading(source.strings[id]);
    if (std::find(loads.begin(), loads.end(), true) == loads.end()) continue;
    const std::vector<runtime_role> roles = roles_of(source.strings);
    std::set<uint32_t> loading;
    std::vector<bool> executes(source.runs.size());
    for (const event& item : source.events) {
      if (!item.has_duration() || item.run >= executes.size()) continue;
      if (loads[item.name]) {
        loading.insert(item.run);
      } else if (roles[item.name] != runtime_role::none) {
        executes[item.run] = true;
      }
    }
    const std::vector<bool> complete = complete_runs(source);
    for (const uint32_t index : loading) count += complete[index] && !executes[index] ? 1 : 0;
  }
  return count;
}

}  // namespace flatring::host
