// SPDX-License-Identifier: MIT
#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "model/elements.hpp"
#include "model/origins.hpp"
#include "reports/layers/layers.hpp"
#include "runtimes/executorch/span_names.hpp"
#include "support/text.hpp"
#include "support/text_page.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_layer_name = 36;
constexpr size_t max_listed_shapes = 4;  // the last is always among them
constexpr size_t max_listed_origins = 6;

// As in "CONV_2D #2 int8 [1,25,5,64] [64,1,1,64] [64] [1,25,5,64] block1/Relu".
std::string layer_text(const layer_row& row) {
  const instruction_label& model = row.model;
  const runtime_role role = role_of(row.name);
  const bool is_kernel = role == runtime_role::kernel || role == runtime_role::operator_call;
  std::string text =
      site_text(is_kernel && !model.operator_name.empty() ? model.operator_name : row.name,
                row.chain, row.instruction);
  for (const std::string& word : {model.backend, model.dtype})
    text += word.empty() ? "" : " " + word;
  for (size_t index = 0; index < model.shapes.size(); ++index) {
    const bool is_listed = index + 1 < max_listed_shapes || index + 1 == model.shapes.size();
    if (is_listed) text += " " + shape_text(model.shapes[index]);
    if (!is_listed && index + 1 == max_listed_shapes) text += " ...";
  }
  return model.layer.empty() ? text : text + " " + shortened(model.layer, max_layer_name);
}

std::string macs_text(const layer_row& row) {
  if (!row.model.macs) return row.has_model() ? "unknown" : "";
  return *row.model.macs == 0 ? "-" : grouped(*row.model.macs);
}

std::string module_text(const std::string& module) {
  return module.empty() ? "(top level)" : module;
}

void add_model_sentences(text_page& page, const model_row& model) {
  if (model.macs != 0) {
    const std::string unknown =
        ", besides " + counted(model.unknown_layers, "layer") + " of unknown work";
    page.sentence(fmt::format("One call of each layer makes {} MACs{}.", grouped(model.macs),
                              model.unknown_layers == 0 ? "" : unknown));
  }
  if (const layer_row* peak = model.peak) {
    page.sentence(fmt::format("Activations peak at {}, with {} bytes.",
                              site_text(peak->name, peak->chain, peak->instruction),
                              grouped(peak->model.live_bytes)));
  }
}

void add_sources(text_page& page, std::vector<layer_row> rows, const std::string& of_run) {
  std::erase_if(rows, [](const layer_row& row) { return row.model.origins.empty(); });
  page.list("Where each layer" + of_run + " comes from", rows, [](const layer_row& row) {
    const std::vector<source_operator>& origins = row.model.origins;
    std::string text = site_text(row.name, row.chain, row.instruction) + ":";
    for (size_t index = 0; index < std::min(origins.size(), max_listed_origins); ++index) {
      const source_operator& origin = origins[index];
      text += fmt::format("{} {} in {}{}", index == 0 ? "" : ";", origin.name,
                          module_text(origin.module),
                          origin.source_line.empty() ? "" : " at " + origin.source_line);
    }
    if (origins.size() <= max_listed_origins) return text;
    return text + fmt::format("; and {} more", origins.size() - max_listed_origins);
  });
}

}  // namespace

bool add_layer_tables(text_page& page, const time_scale& scale,
                      const std::vector<layer_row>& layers) {
  std::set<std::string> run_names;
  for (const layer_row& row : layers) run_names.insert(row.run_name);
  if (run_names.size() < 2 && std::ranges::none_of(layers, &layer_row::has_label)) return false;
  for (const std::string& run_name : run_names) {
    std::vector<layer_row> rows;
    std::ranges::copy_if(layers, std::back_inserter(rows),
                         [&](const layer_row& row) { return row.run_name == run_name; });
    const std::string of_run =
        run_name.empty() ? "" : " of " + shortened(printable(run_name), max_layer_name);
    std::vector<column> columns = {left("layer"), {"calls"}, {"total"}, {"p50"},
                                   {"p90"},       {"p99"},   {"share"}};
    if (std::ranges::any_of(rows, &layer_row::has_model)) {
      columns.insert(columns.end(), {{"MACs"}, {"ticks/MAC"}});
    }
    page.section(fmt::format("Layers{} ({})", of_run, scale.name()), rows, columns,
                 [&](const layer_row& row) {
                   return cells{layer_text(row),
                                grouped(row.count),
                                scale.number(row.total),
                                scale.number(row.p50),
                                scale.number(row.p90),
                                scale.number(row.p99),
                                percent_text(row.percent),
                                macs_text(row),
                                row.ticks_per_mac ? significant(*row.ticks_per_mac, 2) : ""};
                 });
    for (const model_row& model : totals_by_model(rows)) add_model_sentences(page, model);
    page.section(fmt::format("Time by module{} ({})", of_run, scale.name()), totals_by_module(rows),
                 {left("module"), {"calls"}, {"total"}, {"share"}}, [&](const module_row& row) {
                   return cells{module_text(row.module), grouped(row.count),
                                scale.number(row.total), percent_text(row.percent)};
                 });
    add_sources(page, std::move(rows), of_run);
  }
  return true;
}

}  // namespace flatring::host
