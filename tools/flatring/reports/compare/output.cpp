// SPDX-License-Identifier: MIT
#include "reports/compare/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "model/elements.hpp"
#include "model/event_fields.hpp"
#include "support/text_table.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

constexpr match all_matches[] = {match::identical, match::close,     match::plausible,
                                 match::diverged,  match::ambiguous, match::unpaired,
                                 match::no_data};

uint64_t count_of(const std::vector<tensor_pair>& pairs, match outcome) {
  return static_cast<uint64_t>(std::ranges::count(pairs, outcome, &tensor_pair::outcome));
}

const tensor_pair* first_divergence(const std::vector<tensor_pair>& pairs) {
  const auto found = std::ranges::find(pairs, match::diverged, &tensor_pair::outcome);
  return found == pairs.end() ? nullptr : &*found;
}

bool mostly_unjudged(const std::vector<tensor_pair>& pairs) {
  return 2 * std::ranges::count_if(pairs, &tensor_pair::is_judged) < std::ssize(pairs);
}

// A board's trace may lack the names that the reference has.
logged_tensor named(const tensor_pair& pair) {
  logged_tensor item = pair.either();
  if (pair.reference != nullptr && (item.name.empty() || pair.reference->named_by_module)) {
    item.name = pair.reference->name;
  }
  return item;
}

std::string title_of(const tensor_pair& pair) {
  const logged_tensor item = named(pair);
  if (item.name.empty()) return describe_site(item);
  return fmt::format("{} ({})", item.name, site_beside_name(item));
}

std::vector<std::string> row_of(const tensor_pair& pair) {
  const tensor_difference& difference = pair.difference;
  std::vector<std::string> cells{shortened(title_of(pair), terminal_columns),
                                 std::to_string(pair.either().site.run)};
  if (const auto& metrics = difference.metrics) {
    cells.insert(cells.end(),
                 {fmt::format("{:.4g}", metrics->max_error), fmt::format("{:.4g}", metrics->mse),
                  fmt::format("{:.1f}", metrics->snr), fmt::format("{:.6f}", metrics->cosine)});
  } else if (difference.error_at_least) {
    cells.push_back(fmt::format(">={:.4g}", *difference.error_at_least));
  }
  cells.resize(6, "-");
  cells.push_back(match_name(pair.outcome()) +
                  std::string(difference.by_digest ? " (digest)" : ""));
  return cells;
}

std::string conclusion(const std::vector<tensor_pair>& pairs) {
  const tensor_pair* first = first_divergence(pairs);
  if (first == nullptr) {
    const auto judged = static_cast<size_t>(std::ranges::count_if(pairs, &tensor_pair::is_judged));
    if (judged == pairs.size()) return "No tensor diverges.\n";
    if (!mostly_unjudged(pairs)) return "No tensor that could be judged diverges.\n";
    return fmt::format("Inconclusive: {} of {} could not be judged; the warnings say why.\n",
                       grouped(pairs.size() - judged), counted(pairs.size(), "tensor"));
  }
  const tensor& content = *first->either().content;
  std::string detail = fmt::format("{}{}: {}.", dtype_name(content.type), shape_text(content.sizes),
                                   first->difference.reason);
  const auto& metrics = first->difference.metrics;
  if (metrics && !metrics->worst_position.empty()) {
    detail += fmt::format(" The largest error, {:.6g}, is at {}.", metrics->max_error,
                          shape_text(metrics->worst_position));
  }
  const auto unjudged =
      std::count_if(pairs.data(), first, [](const auto& pair) { return !pair.is_judged(); });
  if (unjudged != 0) {
    detail += fmt::format(" {} before it could not be judged.", counted(unjudged, "tensor"));
  }
  if (first->either().partial_run) detail += " Its run lost events: an earlier one may be missing.";
  return fmt::format("First divergence: {} in run {}\n",
                     shortened(title_of(*first), terminal_columns), first->either().site.run) +
         wrapped("  ", detail);
}

void write_pair(json_writer& json, const tensor_pair& pair) {
  const tensor_difference& difference = pair.difference;
  write_tensor_fields(json, named(pair));
  json.field("result", match_name(pair.outcome()));
  if (!difference.reason.empty()) json.field("reason", difference.reason);
  if (difference.by_digest) json.field("by_digest", true);
  if (difference.error_at_least) json.field("max_error_at_least", *difference.error_at_least);
  if (!difference.metrics) return;
  const error_metrics& metrics = *difference.metrics;
  json.field("max_error", metrics.max_error);
  json.field("mse", metrics.mse);
  json.field("snr", metrics.snr);
  json.field("cosine", metrics.cosine);
  json.field("differing", metrics.differing);
  json.field("non_finite_mismatches", metrics.non_finite_mismatches);
  if (metrics.differing != 0) json.key("max_error_at").values(metrics.worst_position);
}

}  // namespace

std::string comparison_text(const std::vector<tensor_pair>& pairs) {
  text_table rows({{"Tensor", align::left},
                   {"Run"},
                   {"Max error"},
                   {"MSE"},
                   {"SNR dB"},
                   {"Cosine"},
                   {"Result", align::left}});
  for (const tensor_pair& pair : pairs) rows.add_row(row_of(pair));
  std::string tally;
  for (const match outcome : all_matches) {
    if (const uint64_t count = count_of(pairs, outcome)) {
      tally +=
          fmt::format("{}{} {}", tally.empty() ? "" : ", ", grouped(count), match_name(outcome));
    }
  }
  return fmt::format("{}\n{}: {}.\n{}", rows.text(), counted(pairs.size(), "tensor"), tally,
                     conclusion(pairs));
}

std::string comparison_json(const std::vector<tensor_pair>& pairs,
                            const std::vector<std::string>& warnings) {
  json_writer json;
  json.object([&] {
    const char* undiverged = mostly_unjudged(pairs) ? "inconclusive" : "passed";
    json.field("outcome", first_divergence(pairs) != nullptr ? "failed" : undiverged);
    json.key("first_divergence");
    if (const tensor_pair* first = first_divergence(pairs)) {
      json.object([&] { write_pair(json, *first); });
    } else {
      json.value(nullptr);
    }
    json.key("counts").object([&] {
      for (const match outcome : all_matches)
        json.field(match_name(outcome), count_of(pairs, outcome));
    });
    json.key("tensors").array([&] {
      for (const tensor_pair& pair : pairs) json.object([&] { write_pair(json, pair); });
    });
    json.key("warnings").values(warnings);
  });
  return std::string(json.text()) + "\n";
}

}  // namespace flatring::host
