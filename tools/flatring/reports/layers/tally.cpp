// SPDX-License-Identifier: MIT
#include "reports/layers/tally.hpp"

#include <algorithm>
#include <functional>

#include "model/origins.hpp"
#include "runtimes/run_kinds.hpp"

namespace flatring::host {

void layer_tally::select(const trace& source) {
  source_ = &source;
  const run_kinds kinds(source);
  std::vector<model_tally*> of_kind;
  of_kind.reserve(kinds.names.size());
  for (const std::string& name : kinds.names) of_kind.push_back(&models_[name]);
  of_run_.clear();
  for (const uint32_t kind : kinds.of_run) of_run_.push_back(of_kind[kind]);
}

void layer_tally::describe(calls& layer, const event& item, const call_site& site) const {
  layer.durations = &store_->open();
  layer.model = kernel_label(*source_, item, site.chain, site.instruction);
  // A database holds nanoseconds.
  layer.has_ticks =
      layer.model.macs && (source_->format != trace_format::rocpd || source_->clock.hz == 0);
}

std::vector<layer_row> layer_tally::finish(const name_index& names, uint64_t kernel_time) && {
  std::erase_if(models_, [](const auto& model) {
    return !model.second.sites || model.second.sites->overflowed();
  });
  std::vector<layer_row> rows;
  for (auto& [run_name, model] : models_) {
    for (size_t index = 0; model.sites && index < model.layers.size(); ++index) {
      calls& layer = model.layers[index];
      const call_site& site = model.sites->sites()[index];
      layer_row& row =
          rows.emplace_back(layer_row{models_.size() > 1 ? run_name : "", names[site.name],
                                      site.chain, site.instruction, std::move(layer.model)});
      const distribution spread = layer.durations->figures();
      spread.copy_to(row);
      row.total = spread.total;
      row.percent = percent(row.total, kernel_time);
      const uint64_t macs = row.model.macs.value_or(0);
      if (macs == 0 || !layer.has_ticks) continue;
      row.ticks_per_mac = layer.ticks / static_cast<double>(row.count) / static_cast<double>(macs);
    }
  }
  std::ranges::stable_sort(rows, std::greater{}, &layer_row::total);
  return rows;
}

}  // namespace flatring::host
