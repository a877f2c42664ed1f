// SPDX-License-Identifier: MIT
#include "reports/summary/tensor_rows.hpp"

#include <map>
#include <tuple>

#include "model/elements.hpp"
#include "model/logged_tensors.hpp"
#include "model/tensor_statistics.hpp"

namespace flatring::host {
namespace {

void add_tensor(tensor_row& row, const tensor& content) {
  const std::optional<tensor_statistics> figures = statistics_of(content);
  ++(!figures ? row.missing : has_elements(content) ? row.whole : row.digests);
  if (!figures) return;
  row.minimum = std::fmin(row.minimum, figures->minimum);
  row.maximum = std::fmax(row.maximum, figures->maximum);
  row.nan_count += figures->nan_count;
  if (std::isnan(figures->mean)) return;
  const auto finite =
      static_cast<double>(count_elements(content) - figures->nan_count - figures->infinity_count);
  const double before = row.finite_count == 0 ? 0 : row.mean;
  row.finite_count += finite;
  row.mean = before + (figures->mean - before) * (finite / row.finite_count);
}

}  // namespace

std::vector<tensor_row> summarize_tensors(std::span<const trace> traces) {
  std::vector<tensor_row> rows;
  std::map<std::tuple<std::string, std::string, std::string>, size_t> positions;
  for (const trace& source : traces) {
    for (const logged_tensor& item : list_tensors(source)) {
      tensor_row row{item.name, site_beside_name(item),
                     dtype_name(item.content->type) + shape_text(item.content->sizes)};
      const auto [entry, added] =
          positions.try_emplace({row.name, row.site, row.type}, rows.size());
      if (added) rows.push_back(std::move(row));
      add_tensor(rows[entry->second], *item.content);
    }
  }
  return rows;
}

}  // namespace flatring::host
