// SPDX-License-Identifier: MIT
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "reports/layers/layers.hpp"
#include "support/text_page.hpp"

namespace flatring::host {
namespace {

// A first layer with one input channel is often three times as dear as the rest, by nature.
constexpr double far_dearer = 4;
constexpr uint64_t least_macs = 1000;  // below this, the cost of the call itself prevails
constexpr double least_percent = 2;
constexpr size_t max_dear_layers = 3;

double time_per_mac(const layer_row& row) {
  return static_cast<double>(row.p50) / static_cast<double>(row.model.macs.value_or(1));
}

std::string layer_title(const layer_row& row) {
  std::string title = site_text(row.name, row.chain, row.instruction);
  if (!row.model.layer.empty()) title += " (" + row.model.layer + ")";
  return row.run_name.empty() ? title : title + " of " + row.run_name;
}

// Each layer is held against the median of the others with its operator and dtype.
void find_dear_layers(std::vector<std::string>& found, const std::vector<layer_row>& layers) {
  const auto kind_of = [](const layer_row& row) {
    return std::pair(row.model.operator_name, row.model.dtype);
  };
  const auto counts = [](const layer_row& row) {
    return row.model.macs >= least_macs && row.p50 != 0;
  };
  std::map<std::pair<std::string, std::string>, std::vector<double>> costs;
  for (const layer_row& row : layers) {
    if (counts(row)) costs[kind_of(row)].push_back(time_per_mac(row));
  }
  for (auto& [kind, list] : costs) std::ranges::sort(list);
  for (const layer_row& row : layers) {
    if (!counts(row) || found.size() == max_dear_layers) continue;
    const std::vector<double>& peers = costs[kind_of(row)];
    if (peers.size() < 2) continue;
    const double factor = time_per_mac(row) / peers[(peers.size() - 2) / 2];
    if (factor < far_dearer || row.percent * (1 - 1 / factor) < least_percent) continue;
    found.push_back(
        fmt::format("{} costs {:.1f} times as much a MAC as the other {} layers. Its kernel may "
                    "have fallen back to reference code, or its data may lie in slow memory.",
                    layer_title(row), factor, row.model.operator_name));
  }
}

}  // namespace

std::vector<std::string> layer_findings(const std::vector<layer_row>& layers) {
  std::vector<std::string> found;
  find_dear_layers(found, layers);
  const auto numbered = std::ranges::find_if(layers, [](const layer_row& row) {
    constexpr std::string_view prefix = "delegate ";
    return row.model.origins.empty() && row.name.starts_with(prefix) &&
           row.name.find_first_not_of("-0123456789", prefix.size()) == row.name.npos;
  });
  if (numbered != layers.end()) {
    found.push_back(
        fmt::format("{} is known only by its number, and may be several fused operators. Give "
                    "--etrecord to see which.",
                    numbered->name));
  }
  return found;
}

}  // namespace flatring::host
