// SPDX-License-Identifier: MIT
//
// Writes one row for each event. No text from a trace can become a spreadsheet's formula.

#include <fmt/format.h>

#include <iterator>

#include "formats/registry.hpp"
#include "model/properties.hpp"
#include "reports/summary/summary.hpp"
#include "support/text.hpp"
#include "time/nesting.hpp"

namespace flatring::host {
namespace {

constexpr std::string_view header =
    "source,run,run_name,task,kind,name,chain,instruction,delegate_id,start,end,duration,self,"
    "unit,size,value,details\r\n";

// Each cell ends with a comma, until finish().
class csv_row {
 public:
  void blank() { text_ += ','; }

  void number(auto value, bool present = true) {
    if (present) fmt::format_to(std::back_inserter(text_), "{}", value);
    blank();
  }

  // An apostrophe keeps a spreadsheet from computing a cell. Where the locale splits rows at
  // semicolons, a cell also starts after each of those.
  void text(std::string_view raw) {
    const std::string shown = printable(raw);
    const bool quoted = shown.find_first_of(",\";") != std::string::npos;
    if (quoted) text_ += '"';
    for (size_t index = 0; index < shown.size(); ++index) {
      if (index == 0 || shown[index - 1] == ';') {
        const size_t first = shown.find_first_not_of(" \"", index);
        if (first != std::string::npos && is_formula_sign(shown[first])) text_ += '\'';
      }
      text_.append(shown[index] == '"' ? 2 : 1, shown[index]);
    }
    if (quoted) text_ += '"';
    blank();
  }

  void finish(output_file& file) {
    text_.pop_back();
    file.write(text_ += "\r\n");
    text_.clear();
  }

 private:
  static bool is_formula_sign(char sign) {
    return sign == '=' || sign == '+' || sign == '-' || sign == '@';
  }

  std::string text_;
};

void add_size_value_and_details(csv_row& row, const trace& source, const event& item) {
  std::string size;
  std::string value;
  std::string details;
  for (const property& detail : properties_of(source, item)) {
    if (detail.is("size")) {
      size = detail.text();
    } else if (detail.is("value")) {
      value = detail.text();
    } else if (!detail.is("delegate_id")) {
      details += fmt::format("{}{}={}", details.empty() ? "" : ", ", detail.name, detail.text());
    }
  }
  row.number(size);
  row.number(value == "-inf" || value == "-nan" ? "'" + value : value);
  row.text(details);
}

void add_identity(csv_row& row, const trace& source, size_t position) {
  const event& item = source.events[position];
  row.text(source_of(source, position));
  row.number(source.runs[item.run].number);
  row.text(source.strings[source.runs[item.run].name]);
  row.text(task_name(source, item.task));
  row.text(traits_of(item.kind).name);
  row.text(label(source, item));
  row.number(item.chain, item.chain >= 0);
  row.number(item.instruction, item.instruction >= 0);
  const delegate_id* id = delegate_of(source, item);
  if (id != nullptr && id->text == 0) {
    row.number(id->number);
  } else {
    row.text(id != nullptr ? source.strings[id->text] : "");
  }
}

}  // namespace

void write_layer_csv(const timeline& axis, output_file& file, observer& watcher) {
  csv_row row;
  for (const layer_cell& cell : cells_of({})) row.text(cell.key);
  row.text("unit");
  row.finish(file);
  for (const layer_row& layer : summarize(axis, watcher).instructions) {
    for (const layer_cell& cell : cells_of(layer)) {
      const bool filled = visit_cell(cell, [&]<class Value>(const Value& value) {
        if constexpr (std::is_same_v<Value, std::string>) {
          row.text(value);
        } else {
          row.number(value);
        }
      });
      if (!filled) row.blank();
    }
    row.text(unit_name(axis.unit()));
    row.finish(file);
  }
}

void write_csv(const timeline& axis, output_file& file, observer& watcher) {
  file.write(header);
  csv_row row;
  for (size_t index = 0; index < axis.traces().size(); ++index) {
    const trace& source = axis.traces()[index];
    const nesting tree = nest(axis, index);
    progress_meter meter(watcher, "Writing", source.events.size());
    for (size_t position = 0; position < source.events.size(); ++position) {
      const event& item = source.events[position];
      if (item.context) continue;
      const interval time = axis.of(index, position);
      const bool placed = item.timed && time.place == placement::on_axis;
      const bool foreign = time.place == placement::foreign_ticks;
      add_identity(row, source, position);
      row.number(time.start, placed);
      row.number(time.end, placed && item.has_duration());
      row.number(time.duration(), item.has_duration());
      row.number(tree.self[position], item.has_duration() && !foreign && !item.crosses_gap);
      row.text(!item.timed ? "" : foreign ? "foreign ticks" : unit_name(axis.unit()));
      add_size_value_and_details(row, source, item);
      row.finish(file);
      meter.update(position);
    }
  }
}

}  // namespace flatring::host
