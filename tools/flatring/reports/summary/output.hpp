// SPDX-License-Identifier: MIT
//
// The output of `flatring summary`, for people and for scripts.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/lifetime/lifetime.hpp"
#include "reports/summary/summary.hpp"
#include "support/json.hpp"
#include "support/text_page.hpp"

namespace flatring::host {

struct summary_layout {
  // Also the tables that show the same time again, split in another way.
  bool all_tables = false;
  // In each table; 0 is all. By default as many as fit a screen, or all with `all_tables`.
  std::optional<uint64_t> rows;
  bool colour = false;
};

// It begins with the answer and the verdict. A section with nothing to say is left out.
std::string summary_text(const timeline& axis, const summary& report, const summary_layout& layout);

// The sentences that the text begins with: any fault, how long the main span takes, and where most
// time goes. `lifetime` stands in for the events where some of those are lost.
std::vector<std::string> summary_answer(const summary& report, const lifetime_report& lifetime);

std::string summary_json(const timeline& axis, const summary& report);

// Without those that are only the context of a part.
inline uint64_t own_events(const trace& source) {
  return source.earlier_events +
         static_cast<uint64_t>(
             std::ranges::count_if(source.events, [](const event& item) { return !item.context; }));
}

// What bounds the size of an excerpt. A list that is cut says by how much under KEY_omitted.
struct excerpt_limits {
  size_t rows;
  size_t sentences;
  std::string (*shown_name)(std::string_view);
};

// Adds the fields of summary_json() to the open object, for a page to show. Sentences are made
// printable. The list of traces and the labels from the model are left out.
void write_summary_excerpt(json_writer& out, const timeline& axis, const summary& report,
                           const excerpt_limits& limits);

}  // namespace flatring::host
