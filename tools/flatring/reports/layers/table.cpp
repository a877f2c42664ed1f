// SPDX-License-Identifier: MIT
#include <algorithm>
#include <functional>
#include <map>

#include "model/elements.hpp"
#include "model/origins.hpp"
#include "reports/layers/layers.hpp"
#include "support/arithmetic.hpp"
#include "support/json.hpp"

namespace flatring::host {

std::vector<module_row> totals_by_module(const std::vector<layer_row>& layers) {
  std::map<std::pair<std::string, std::string>, module_row> by_name;
  for (const layer_row& layer : layers) {
    if (layer.model.origins.empty()) continue;
    const std::string module = modules_of(layer.model.origins);
    module_row& row =
        by_name.try_emplace({layer.run_name, module}, module_row{layer.run_name, module})
            .first->second;
    row.count += layer.count;
    add_saturating(row.total, layer.total);
    row.percent += layer.percent;
  }
  std::vector<module_row> rows;
  rows.reserve(by_name.size());
  for (const auto& [name, row] : by_name) rows.push_back(row);
  std::ranges::stable_sort(rows, std::greater{}, &module_row::total);
  return rows;
}

std::vector<model_row> totals_by_model(const std::vector<layer_row>& layers) {
  const auto rank = [](const layer_row& row) {
    return std::tuple(row.model.live_bytes, -int64_t{row.chain}, -row.instruction);
  };
  std::vector<model_row> rows;
  for (const layer_row& layer : layers) {
    if (!layer.has_model()) continue;
    auto row = std::ranges::find(rows, layer.run_name, &model_row::run_name);
    if (row == rows.end()) row = rows.insert(row, {layer.run_name});
    add_saturating(row->macs, layer.model.macs.value_or(0));
    row->unknown_layers += layer.model.macs ? 0 : 1;
    if (layer.model.live_bytes != 0 && (row->peak == nullptr || rank(layer) > rank(*row->peak))) {
      row->peak = &layer;
    }
  }
  return rows;
}

std::vector<layer_cell> cells_of(const layer_row& row) {
  using value = decltype(layer_cell::value);
  const auto text = [](const std::string& content) { return content.empty() ? value() : content; };
  const auto known = [](const auto& number) { return number ? value(*number) : value(); };
  const instruction_label& model = row.model;
  std::string shapes;
  for (const auto& sizes : model.shapes) shapes += (shapes.empty() ? "[" : ",") + shape_text(sizes);
  return {
      {"run_name", text(row.run_name)},
      {"name", row.name},
      {"chain", int64_t{row.chain}},
      {"instruction", int64_t{row.instruction}},
      {"layer", text(model.layer)},
      {"operator", text(model.operator_name)},
      {"backend", text(model.backend)},
      {"shapes", shapes.empty() ? value() : shapes + "]"},
      {"dtype", text(model.dtype)},
      {"macs", known(model.macs)},
      {"work", row.has_model() && !model.macs ? value(std::string("unknown")) : value()},
      {"ticks_per_mac", known(row.ticks_per_mac)},
      {"activation_bytes", model.live_bytes != 0 ? value(model.live_bytes) : value()},
      {"module", model.origins.empty() ? value() : modules_of(model.origins)},
      {"source_line", text(source_line_of(model.origins))},
      {"count", row.count},
      {"total", row.total},
      {"mean", row.count == 0 ? 0 : row.mean()},
      {"min", row.min},
      {"p50", row.p50},
      {"p90", row.p90},
      {"p99", row.p99},
      {"max", row.max},
      {"percent", row.percent},
  };
}

void write_layer_fields(json_writer& out, const layer_row& row,
                        const std::function<std::string(const std::string&)>& shown) {
  for (const layer_cell& cell : cells_of(row)) {
    visit_cell(cell, [&]<class Value>(const Value& value) {
      if constexpr (!std::is_same_v<Value, std::string>) {
        out.field(cell.key, value);
      } else if (std::string_view(cell.key) != "shapes") {
        out.field(cell.key, shown(value));
      }
    });
  }
  if (!row.model.shapes.empty()) {
    out.key("shapes").array([&] {
      for (const std::vector<int64_t>& sizes : row.model.shapes) out.values(sizes);
    });
  }
  if (row.model.origins.empty()) return;
  out.key("origins").array([&] {
    for (const source_operator& origin : row.model.origins) {
      out.object([&] {
        out.field("operator", shown(origin.name));
        out.field("module", shown(origin.module));
        if (!origin.source_line.empty()) out.field("source_line", shown(origin.source_line));
      });
    }
  });
}

}  // namespace flatring::host
