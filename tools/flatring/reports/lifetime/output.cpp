// SPDX-License-Identifier: MIT
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "reports/lifetime/lifetime.hpp"

namespace flatring::host {
namespace {

// Rounded up, since it is a bound.
std::string error_text(const lifetime_row& row) {
  const double error = row.error_percent();
  return error == 0 ? "exact" : percent_text(std::ceil(error * 10) / 10);
}

void add_lifetime_table(text_page& page, const std::string& title,
                        const std::vector<lifetime_row>& rows, const time_scale& scale) {
  std::vector<column> columns = {left("name"), {"count"}, {"mean"}, {"min"},  {"p50"},
                                 {"p90"},      {"p99"},   {"max"},  {"error"}};
  const bool has_run = std::ranges::any_of(
      rows, [](const lifetime_row& row) { return row.in_longest_run.has_value(); });
  if (has_run) columns.push_back({"longest run"});
  page.section(title, rows, columns, [&](const lifetime_row& row) {
    cells line = {site_text(row.name, 0, row.instruction),
                  grouped(row.count),
                  scale.number(row.mean()),
                  scale.number(row.min),
                  scale.number(row.p50.value),
                  scale.number(row.p90.value),
                  scale.number(row.p99.value),
                  scale.number(row.max),
                  error_text(row)};
    if (has_run) line.push_back(row.in_longest_run ? scale.number(*row.in_longest_run) : "-");
    return line;
  });
}

}  // namespace

void add_lifetime_section(text_page& page, const timeline& axis) {
  const lifetime_report report = lifetime_of(axis);
  double longest = 0;
  for (const lifetime_row& row : report.rows) longest = std::max(longest, row.mean());
  const time_scale scale(axis.unit(), longest);
  const std::string title = "Counted on the device since attach()";
  add_lifetime_table(page, fmt::format("{} ({})", title, scale.name()), report.rows, scale);
  add_lifetime_table(page, title + ", on other clocks (their own ticks)", report.foreign_rows,
                     {time_unit::ticks, 0});
  const bool has_rows = !report.rows.empty() || !report.foreign_rows.empty();
  if (!has_rows && (report.longest_run || !report.flaws.empty())) page.title(title);
  if (!report.flaws.empty()) {
    page.sentence("These figures are not whole.");
    for (const std::string& sentence : report.flaws) page.sentence(sentence, "  - ");
  } else if (has_rows) {
    page.sentence("Every span is counted. Only the percentiles are estimates, within the error.");
  }
  if (const auto& run = report.longest_run; run && run->duration) {
    const time_scale own(axis.unit(), static_cast<double>(*run->duration));
    page.sentence(fmt::format("Kept as the longest run: {} {}, of {}. `flatring explain` shows it.",
                              run->name, run->number, own(*run->duration)));
  }
  for (const std::string& sentence : report.run_flaws) page.sentence(sentence);
}

void write_lifetime_fields(json_writer& out, const timeline& axis, size_t max_rows,
                           std::string (*shown_name)(std::string_view)) {
  const lifetime_report report = lifetime_of(axis);
  const auto write_name = [&](const std::string& name) {
    out.field("name", shown_name != nullptr ? shown_name(name) : name);
  };
  const auto write_row = [&](const lifetime_row& row) {
    write_name(row.name);
    out.field("instruction", row.instruction);
    out.field("count", row.count);
    out.field("total", row.total);
    out.field("mean", row.mean());
    out.field("min", row.min);
    out.field("max", row.max);
    out.field("p50", row.p50.value);
    out.field("p90", row.p90.value);
    out.field("p99", row.p99.value);
    out.field("error_percent", row.error_percent());
    if (row.in_longest_run) out.field("in_worst_run", *row.in_longest_run);
  };
  const auto write_list = [&](const std::string& key, const std::vector<lifetime_row>& rows) {
    const auto shown = std::span(rows).first(std::min(rows.size(), max_rows));
    out.key(key).array([&] {
      for (const lifetime_row& row : shown) out.object([&] { write_row(row); });
    });
    if (shown.size() < rows.size()) out.field(key + "_omitted", rows.size() - shown.size());
  };
  write_list("lifetime", report.rows);
  if (std::ranges::none_of(axis.traces(),
                           [](const trace& it) { return it.lifetime.has_value(); })) {
    return;
  }
  write_list("lifetime_foreign", report.foreign_rows);
  out.key("lifetime_health").object([&] {
    out.field("whole", report.whole());
    out.field("missed", report.missed);
    out.field("table_full", report.unplaced);
    out.key("warnings").array([&] {
      for (const auto* sentences : {&report.flaws, &report.run_flaws}) {
        for (const std::string& sentence : *sentences) out.value(printable(sentence));
      }
    });
  });
  if (const auto& run = report.longest_run) {
    out.key("worst_run").object([&] {
      write_name(run->name);
      out.field("run", run->number);
      out.field("whole", run->duration.has_value());
      if (run->duration) out.field("duration", *run->duration);
    });
  }
}

}  // namespace flatring::host
