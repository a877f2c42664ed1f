// SPDX-License-Identifier: MIT
//
// Gathers the layer table.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "reports/layers/layers.hpp"
#include "reports/span_index.hpp"
#include "reports/summary/durations.hpp"

namespace flatring::host {

class layer_tally {
 public:
  explicit layer_tally(duration_store& durations) : store_(&durations) {}

  // The trace whose kernels come next. It must last until the next call.
  void select(const trace& source);

  // `site` is that of the call around it, for a dispatch that has none. `spent` is the
  // part of `duration` for which its task ran. `start` is in ticks, and is earlier than the
  // item's where that is only the span's last fragment.
  [[gnu::always_inline]] void add(const event& item, uint64_t start, const call_site& site,
                                  uint64_t duration, uint64_t spent) {
    if (site.instruction < 0) return;
    model_tally& model = *of_run_[item.run];
    if (!model.sites) [[unlikely]]
      model.sites.emplace();
    const uint32_t number = model.sites->of(site);
    if (number == site_index::too_many) return;
    calls& layer = grown_to(model.layers, number);
    if (layer.durations == nullptr) [[unlikely]]
      describe(layer, item, site);
    layer.durations->add(spent);
    if (!layer.has_ticks || duration == 0) return;
    layer.ticks += static_cast<double>(item.end - start) * static_cast<double>(spent) /
                   static_cast<double>(duration);
  }

  // Largest first. A model whose ids are serial numbers has no rows.
  std::vector<layer_row> finish(const name_index& names, uint64_t kernel_time) &&;

 private:
  struct calls {
    duration_series* durations = nullptr;
    double ticks = 0;
    bool has_ticks = false;
    instruction_label model;
  };

  struct model_tally {
    std::optional<site_index> sites;
    std::vector<calls> layers;
  };

  void describe(calls& layer, const event& item, const call_site& site) const;

  duration_store* store_;
  const trace* source_ = nullptr;
  std::map<std::string, model_tally> models_;  // by the name of their runs
  std::vector<model_tally*> of_run_;
};

}  // namespace flatring::host
