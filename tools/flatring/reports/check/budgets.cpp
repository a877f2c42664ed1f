// SPDX-License-Identifier: MIT
#include <algorithm>
#include <array>

#include "reports/check/check.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

// In the order of budget_figure.
constexpr std::array figure_names = {"max", "mean", "p50", "p90", "p99", "period", "peak"};

}  // namespace

const char* figure_name(budget_figure figure) {
  return figure_names.at(static_cast<size_t>(figure));
}

// A name may itself hold dots and equals signs, so the text is taken apart from its end.
budget parse_budget(std::string_view text) {
  const size_t equals = text.rfind('=');
  const size_t dot = text.rfind('.', equals);
  if (equals == text.npos || dot == text.npos || dot == 0) {
    throw error("--limit {}: write NAME.FIGURE=VALUE, such as inference.max=60ms", text);
  }
  const std::string_view figure = text.substr(dot + 1, equals - dot - 1);
  const auto* known = std::find(figure_names.begin(), figure_names.end(), figure);
  if (known == figure_names.end()) {
    throw error("--limit {}: the figure is max, mean, p50, p90, p99, period or peak", text);
  }
  budget result{std::string(text.substr(0, dot)),
                static_cast<budget_figure>(known - figure_names.begin())};
  const std::string_view value = text.substr(equals + 1);
  if (result.figure == budget_figure::peak) {
    const std::optional<uint64_t> bytes = parse_bytes(value);
    if (!bytes) throw error("--limit {}: give a size such as 512B, 24KiB or 2MiB", text);
    result.limit = *bytes;
    return result;
  }
  const std::optional<given_time> time = parse_time(value);
  if (!time) throw error("--limit {}: give a time such as {}", text, time_examples);
  result.limit = time->count;
  result.unit = time->unit;
  return result;
}

}  // namespace flatring::host
