// SPDX-License-Identifier: MIT
//
// Writes the report: one HTML file that loads nothing, of a bounded size for any trace.
// The page itself is in page/; it draws what this writer embeds as JSON.
#include "formats/html/html.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "formats/html/page/assets.hpp"
#include "formats/html/timeline_data.hpp"
#include "formats/registry.hpp"
#include "reports/summary/output.hpp"
#include "reports/summary/tensor_rows.hpp"
#include "support/paths.hpp"

namespace flatring::host {
namespace {

constexpr excerpt_limits page_limits{.rows = 500, .sentences = 50, .shown_name = report_name};

std::string title_of(std::span<const trace> traces) {
  const std::string& path = traces.front().source;
  const std::string name = report_name(without_folders(path));
  return traces.size() == 1 ? name : fmt::format("{} and {} more", name, traces.size() - 1);
}

std::string stored_as(const tensor_row& row) {
  const uint64_t all = row.whole + row.digests + row.missing;
  std::string text;
  const auto add = [&](uint64_t count, const char* form) {
    if (count == 0) return;
    text += count == all ? form : fmt::format("{}{} {}", text.empty() ? "" : ", ", form, count);
  };
  add(row.whole, "elements");
  add(row.digests, "digest");
  add(row.missing, "shape only");
  return text;
}

void write_tensor(json_writer& json, const tensor_row& row) {
  json.field("name", report_name(row.name));
  json.field("site", report_name(row.site));
  json.field("type", report_name(row.type));
  json.field("count", row.whole + row.digests + row.missing);
  json.field("stored", stored_as(row));
  if (!std::isnan(row.minimum)) json.field("min", row.minimum);
  if (!std::isnan(row.maximum)) json.field("max", row.maximum);
  if (!std::isnan(row.mean)) json.field("mean", row.mean);
  if (row.whole + row.digests != 0) json.field("nans", row.nan_count);
}

// The summary's JSON, with the tensors and the timeline beside it.
std::string report_data(const timeline& axis, const summary& report) {
  const std::vector<tensor_row> tensors = summarize_tensors(axis.traces());
  const auto shown = std::span(tensors).first(std::min(tensors.size(), page_limits.rows));
  json_writer json;
  json.object([&] {
    json.field("title", title_of(axis.traces()));
    write_summary_excerpt(json, axis, report, page_limits);
    json.key("tensors").array([&] {
      for (const tensor_row& row : shown) json.object([&] { write_tensor(json, row); });
    });
    json.field("tensors_omitted", tensors.size() - shown.size());
    const size_t omitted_rows = write_timeline_fields(json, axis);
    json.field("timeline_omitted", omitted_rows);
  });
  return std::string(json.text());
}

// These characters occur only inside strings, where an escape means the same. Without them no
// name can close the script element.
std::string without_markup(std::string_view json) {
  std::string safe;
  safe.reserve(json.size());
  for (const char character : json) {
    if (character == '<' || character == '>' || character == '&') {
      safe += fmt::format("\\u{:04x}", int{character});
    } else {
      safe += character;
    }
  }
  return safe;
}

}  // namespace

std::string html_report(const timeline& axis, observer& watcher) {
  std::string text;
  std::string_view page = report_assets::page;
  const auto write_up_to = [&](std::string_view marker) {
    const size_t found = page.find(marker);
    text += page.substr(0, found);
    page.remove_prefix(found + marker.size());
  };
  write_up_to("{{style}}");
  text += report_assets::style;
  write_up_to("{{data}}");
  text += without_markup(report_data(axis, summarize(axis, watcher)));
  write_up_to("{{scripts}}");
  for (const std::string_view script : report_assets::scripts) text += script;
  return text += page;
}

void write_html(const timeline& axis, output_file& file, observer& watcher) {
  file.write(html_report(axis, watcher));
}

}  // namespace flatring::host
