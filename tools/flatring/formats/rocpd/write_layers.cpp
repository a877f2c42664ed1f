// SPDX-License-Identifier: MIT
#include <algorithm>

#include "formats/rocpd/write.hpp"
#include "reports/summary/summary.hpp"

namespace flatring::host {

void write_layer_table(sql::database& target, std::span<const trace> traces, bool rows) {
  if (std::ranges::all_of(traces, [](const trace& source) {
        return source.instructions.empty() && source.run_instructions.empty();
      })) {
    return;
  }
  std::string declared;
  std::string columns;
  for (const layer_cell& cell : cells_of({})) {
    declared += (declared.empty() ? "" : ", ") + sql::quoted_name(cell.key);
    columns += std::string(cell.key) + " ";
  }
  target.execute("CREATE TABLE layers (" + declared + ")");
  if (!rows) return;
  const std::vector<layer_row> layers = summarize(timeline(traces)).instructions;
  std::vector<layer_cell> cells;
  sql::insert_rows(target, "layers", columns, layers.size(), [&](size_t index, sql::row& row) {
    cells = cells_of(layers[index]);
    std::vector<sql::cell> values(cells.size());
    for (size_t column = 0; column < cells.size(); ++column) {
      visit_cell(cells[column], [&](const auto& value) { values[column] = sql::cell(value); });
    }
    row.assign(values);
  });
}

}  // namespace flatring::host
