// SPDX-License-Identifier: MIT
#include "model/logged_tensors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <tuple>

namespace flatring::host {
namespace {

using instruction_key = std::tuple<uint32_t, int32_t, int32_t>;  // run, chain, instruction

instruction_key key_of(const event& item) { return {item.run, item.chain, item.instruction}; }

// The innermost span of each instruction that logged a value.
std::map<instruction_key, string_id> operator_names(const trace& source) {
  std::map<instruction_key, string_id> names;
  for (const event& item : source.events) {
    if (item.kind == event_kind::value && item.instruction >= 0) names[key_of(item)] = 0;
  }
  for (const event& item : source.events) {
    if (item.kind != event_kind::span || item.in_interrupt()) continue;
    const auto wanted = names.find(key_of(item));
    if (wanted != names.end() && wanted->second == 0) wanted->second = item.name;
  }
  return names;
}

std::string name_of(const trace& source, const event& item,
                    const std::map<instruction_key, string_id>& operators) {
  const value_detail& value = source.values[item.detail];
  if (item.name != 0 || value.delegate.is_set()) return label(source, item);
  if (value.output && item.instruction <= 0) return "program output";
  const instruction_label* known = model_label(source, item);
  if (known != nullptr && !known->operator_name.empty()) return known->operator_name;
  const auto span = operators.find(key_of(item));
  return span == operators.end() ? "" : source.strings[span->second];
}

// The values that one execution of a site logged.
using visit = std::vector<const event*>;

void add_visit(std::vector<logged_tensor>& list, const trace& source, const visit& events,
               logged_tensor common) {
  // A runtime logs the program's outputs in their order, and a list has its own.
  common.alone = events.size() == 1;
  const bool ordered_outputs = common.site.program_output && !common.site.has_delegate();
  int64_t logged = 0;
  for (const event* item : events) {
    const value_detail& value = source.values[item->detail];
    const bool ordered = ordered_outputs || (common.alone && value.tensors.size() > 1);
    int64_t index = value.output_index >= 0 ? value.output_index : logged;
    for (const tensor& content : value.tensors) {
      common.content = &content;
      const bool known = (ordered || value.output_index >= 0) && index <= INT32_MAX;
      common.output_index = known ? static_cast<int32_t>(index) : -1;
      list.push_back(common);
      ++index;
      ++logged;
    }
  }
}

std::optional<tensor> as_tensor(const value_detail& value) {
  const auto holding = [](dtype type, auto number) {
    tensor content;
    content.type = type;
    content.data.resize(sizeof number);
    std::memcpy(content.data.data(), &number, sizeof number);
    return content;
  };
  switch (value.kind) {
    case value_kind::integer: return holding(dtype::int64, value.integer);
    case value_kind::boolean: return holding(dtype::boolean, value.integer != 0);
    case value_kind::float32: return holding(dtype::float32, static_cast<float>(value.real));
    case value_kind::float64: return holding(dtype::float64, value.real);
    case value_kind::null:
    case value_kind::tensor:
    case value_kind::tensor_list: break;
  }
  return std::nullopt;
}

}  // namespace

void add_scalar_outputs(const trace& source, std::deque<tensor>& storage,
                        std::vector<logged_tensor>& list) {
  std::map<tensor_site, int32_t> logged;
  for (const event& item : source.events) {
    if (item.kind != event_kind::value || !source.values[item.detail].output) continue;
    const value_detail& value = source.values[item.detail];
    std::optional<tensor> content = as_tensor(value);
    if (!content) continue;
    const run& block = source.runs[item.run];
    const tensor_site site{block.number,
                           std::max(item.chain, 0),
                           item.instruction,
                           value.delegate.number,
                           source.strings[value.delegate.text],
                           true,
                           true};
    const int32_t position = logged[site]++;
    list.push_back({&storage.emplace_back(std::move(*content)), site,
                    value.output_index >= 0 ? value.output_index : position, true, block.partial,
                    item.name != 0 ? label(source, item) : "scalar output"});
  }
  std::ranges::stable_sort(list, {}, [](const logged_tensor& item) { return item.site.run; });
}

std::vector<logged_tensor> list_tensors(const trace& source) {
  std::vector<logged_tensor> list;
  if (source.values.empty()) return list;
  const auto operators = operator_names(source);
  logged_tensor common;
  visit events;
  for (const event& item : source.events) {
    // The end of an instruction's span ends that execution of it.
    const bool ends_visit = item.kind == event_kind::span && !item.in_interrupt() &&
                            !events.empty() && key_of(item) == key_of(*events.back());
    if (ends_visit) add_visit(list, source, std::exchange(events, {}), common);
    if (item.kind != event_kind::value || source.values[item.detail].tensors.empty()) continue;

    const value_detail& value = source.values[item.detail];
    const run& block = source.runs[item.run];
    const tensor_site site{block.number,
                           std::max(item.chain, 0),
                           item.instruction,
                           value.delegate.number,
                           source.strings[value.delegate.text],
                           value.output};
    if (site != common.site) add_visit(list, source, std::exchange(events, {}), common);
    if (events.empty()) {
      common.site = site;
      common.partial_run = block.partial;
      common.name = name_of(source, item, operators);
    }
    events.push_back(&item);
  }
  add_visit(list, source, events, common);
  return list;
}

std::string describe_site(const logged_tensor& item) {
  const tensor_site& site = item.site;
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  if (site.chain != 0) add(fmt::format("chain {}", site.chain));
  if (site.instruction >= 0 && !site.is_bare_output())
    add(fmt::format("instruction {}", site.instruction));
  if (site.delegate_number != -1) add(fmt::format("delegate {}", site.delegate_number));
  if (!site.delegate_text.empty()) add(fmt::format("delegate \"{}\"", site.delegate_text));
  if (item.output_index >= 0) add(fmt::format("output {}", item.output_index));
  return text.empty() ? "no instruction" : text;
}

std::string site_beside_name(logged_tensor item) {
  tensor_site& site = item.site;
  if (item.name == site.delegate_text) site.delegate_text.clear();
  if (item.name == fmt::format("delegate {}", site.delegate_number)) site.delegate_number = -1;
  return describe_site(item);
}

}  // namespace flatring::host
