// SPDX-License-Identifier: MIT
//
// The layer table: the kernels of a trace by model and instruction, with what the model says of
// each. Times are in the timeline's unit.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/trace.hpp"
#include "support/units.hpp"

namespace flatring::host {

class json_writer;
class text_page;

struct layer_row {
  std::string run_name;  // only where runs of several names have kernels
  std::string name;
  int32_t chain = -1;
  int32_t instruction = -1;
  instruction_label model = {};  // its origins are this row's own
  uint64_t count = 0;
  uint64_t total = 0;
  uint64_t min = 0;
  uint64_t p50 = 0;
  uint64_t p90 = 0;
  uint64_t p99 = 0;
  uint64_t max = 0;
  double error_percent = 0;                  // of the percentiles, as in a summary_row
  double percent = 0;                        // of all kernel time
  std::optional<double> ticks_per_mac = {};  // of the clock that recorded it

  double mean() const { return static_cast<double>(total) / static_cast<double>(count); }
  // A .tflite or a .pte says what it is.
  bool has_model() const { return !model.operator_name.empty() || !model.shapes.empty(); }
  bool has_label() const { return has_model() || !model.origins.empty(); }
};

// A kernel that stands for the operators of several modules counts once, under all their names.
struct module_row {
  std::string run_name;
  std::string module;  // empty for the top level
  uint64_t count = 0;
  uint64_t total = 0;
  double percent = 0;
};

// Largest first.
std::vector<module_row> totals_by_module(const std::vector<layer_row>& layers);

struct model_row {
  std::string run_name;
  uint64_t macs = 0;  // of one call of each layer
  uint64_t unknown_layers = 0;
  const layer_row* peak = nullptr;  // the first at which most bytes of activations exist, if known
};

// One for each model that a file describes. They point into `layers`.
std::vector<model_row> totals_by_model(const std::vector<layer_row>& layers);

// The one list of the table's columns, for JSON, CSV and SQL. A cell that does not apply is empty.
struct layer_cell {
  const char* key;
  std::variant<std::monostate, int64_t, uint64_t, double, std::string> value;
};
std::vector<layer_cell> cells_of(const layer_row& row);

// Calls visit(value) unless the cell is empty, and returns whether it did.
bool visit_cell(const layer_cell& cell, auto visit) {
  std::visit(
      [&]<class Value>(const Value& value) {
        if constexpr (!std::is_same_v<Value, std::monostate>) visit(value);
      },
      cell.value);
  return cell.value.index() != 0;
}

// The cells as the fields of a JSON object, with the shapes as lists and the origins in full.
// `shown` is applied to each text.
void write_layer_fields(json_writer& out, const layer_row& row,
                        const std::function<std::string(const std::string&)>& shown);

// The tables of layers and of modules. Returns false, and adds nothing, where all layers are of one
// model and none has a label.
bool add_layer_tables(text_page& page, const time_scale& scale,
                      const std::vector<layer_row>& layers);

// Whole sentences.
std::vector<std::string> layer_findings(const std::vector<layer_row>& layers);

}  // namespace flatring::host
