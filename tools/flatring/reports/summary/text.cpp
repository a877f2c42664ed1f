// SPDX-License-Identifier: MIT
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>

#include "model/runs.hpp"
#include "reports/lifetime/lifetime.hpp"
#include "reports/summary/output.hpp"
#include "reports/summary/tasks.hpp"
#include "support/arithmetic.hpp"
#include "support/text.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_listed_sources = 8;
constexpr ptrdiff_t screen_lines = 40;
constexpr uint64_t most_rows = 30;
constexpr uint64_t least_rows = 3;

std::string describe_source(const trace& source) {
  std::string text = fmt::format("{}: {}, ", source.source, counted(own_events(source), "event"));
  const clock_description& clock = source.clock;
  text += clock.hz == 0 ? "no clock rate (--clock-hz gives one)"
                        : fmt::format("clock {} Hz", grouped(clock.hz));
  if (!clock.changes.empty()) text += " with " + counted(clock.changes.size(), "change");
  if (!source.build_id.empty()) text += ", build id " + to_hex(source.build_id);
  return text;
}

std::vector<std::string> describe_sources(const timeline& axis, const summary& report) {
  const std::span<const trace> traces = axis.traces();
  std::vector<std::string> lines;
  if (traces.size() > max_listed_sources) {
    lines.push_back(
        fmt::format("{}: {}", counted(traces.size(), "trace"), counted(report.events, "event")));
  } else {
    std::ranges::transform(traces, std::back_inserter(lines), describe_source);
  }
  if (traces.size() > 1 && axis.aligned()) {
    lines.emplace_back("Sync marks put all of them on one timeline.");
  }
  return lines;
}

class summary_page {
 public:
  summary_page(const timeline& axis, const summary& report, const lifetime_report& lifetime,
               bool all_tables, text_page page)
      : axis_(axis),
        report_(report),
        lifetime_(lifetime),
        all_tables_(all_tables),
        scale_(scale_of(report)),
        page_(std::move(page)) {}

  std::string text(std::span<const std::string> sources) {
    for (const std::string& line : summary_answer(report_, lifetime_)) page_.sentence(line, "");
    add_health();
    for (const std::string& line : sources) page_.sentence(line, "");
    add_coverage();
    add_fault_section(page_, report_);
    add_open_spans();
    if (all_tables_) {
      add_every_view_of_time();
    } else {
      add_one_view_of_time();
    }
    add_foreign_rows();
    add_copies();
    add_agents();
    add_counters();
    add_memory();
    add_findings();
    if (!all_tables_ && !report_.rows.empty()) {
      return page_.text() + "\n--all shows every table and row.\n";
    }
    return page_.text();
  }

 private:
  std::string in_unit(std::string_view title) const {
    return fmt::format("{} ({})", title, scale_.name());
  }

  std::string time(auto amount) const { return scale_.number(amount); }

  void add_every_view_of_time() {
    add_rows("Time by name", report_.rows);
    add_lifetime_section(page_, axis_);
    add_task_load(page_, axis_, report_);
    add_task_waits(page_, axis_, report_);
    add_unattributed();
    add_breakdown();
    add_kernels();
  }

  // No span is in two of these tables. The device's totals tell more than what is left of a ring.
  void add_one_view_of_time() {
    const bool device_knows_more = !report_.health.whole() && !lifetime_.rows.empty();
    std::vector<summary_row> rows = report_.rows;
    if (device_knows_more) {
      rows.clear();
    } else if (add_layer_tables(page_, scale_, report_.instructions)) {
      std::map<std::string_view, uint64_t> as_layers;
      for (const layer_row& layer : report_.instructions) as_layers[layer.name] += layer.count;
      std::erase_if(rows, [&](const summary_row& row) {
        const auto found = as_layers.find(row.name);
        return found != as_layers.end() && found->second == row.count;
      });
    }
    add_rows(rows.size() == report_.rows.size() ? "Time by name" : "Other spans", rows);
    if (device_knows_more || lifetime_.rows.empty()) add_lifetime_section(page_, axis_);
    add_task_load(page_, axis_, report_);
  }

  void add_coverage() {
    if (report_.rows.empty()) return;
    std::string cover = "The statistics cover " + describe_runs(report_.runs);
    if (report_.loading_runs != 0) cover += ", besides the loading of the model";
    if (const uint64_t absent = report_.runs.absent) {
      cover += fmt::format("; {} {} not in the capture", counted(absent, "other run"),
                           absent == 1 ? "is" : "are");
    }
    page_.sentence(cover + ".", "");
  }

  void add_open_spans() {
    page_.section(in_unit("Still open when the trace ended"), report_.open_spans,
                  {left("name"), left("task"), {"start"}, {"open for"}},
                  [&](const open_span_row& span) {
                    return cells{site_text(span.name, 0, span.instruction), span.task,
                                 time(span.start), time(span.age)};
                  });
  }

  void add_rows(std::string_view title, const std::vector<summary_row>& rows) {
    page_.section(in_unit(title), rows,
                  {left("name"),
                   {"count"},
                   {"total"},
                   {"self"},
                   {"p50"},
                   {"p90"},
                   {"p99"},
                   {"max"},
                   {"share"},
                   left("")},
                  [&](const summary_row& row) {
                    const double share = percent(row.self, report_.traced_time);
                    return cells{row.name,        grouped(row.count), time(row.total),
                                 time(row.self),  time(row.p50),      time(row.p90),
                                 time(row.p99),   time(row.max),      percent_text(share),
                                 share_bar(share)};
                  });
    if (rows.empty()) return;
    page_.sentence(
        fmt::format("Total {}, {}. Shares are of self time.", scale_(report_.traced_time),
                    report_.health.has(doubt_code::tasks_overlap) ? "in which tasks overlap"
                                                                  : "with nothing counted twice"));
  }

  void add_unattributed() {
    std::vector<summary_row> parents;
    std::ranges::copy_if(report_.rows, std::back_inserter(parents),
                         [](const summary_row& row) { return row.has_children && row.self != 0; });
    page_.section(in_unit("Time that no child accounts for"), parents,
                  {left("name"), {"total"}, {"unattributed"}, {"of total"}},
                  [&](const summary_row& row) {
                    return cells{row.name, time(row.total), time(row.self),
                                 percent_text(percent(row.self, row.total))};
                  });
  }

  void add_foreign_rows() {
    page_.section("On other clocks (their own ticks, in no figure above)", report_.foreign_rows,
                  {left("name"), {"count"}, {"total"}, {"p50"}, {"p90"}, {"p99"}},
                  [](const summary_row& row) {
                    using std::to_string;
                    return cells{row.name,           grouped(row.count), to_string(row.total),
                                 to_string(row.p50), to_string(row.p90), to_string(row.p99)};
                  });
  }

  void add_breakdown() {
    const time_breakdown& parts = report_.breakdown;
    if (parts.total_runtime == 0) return;
    const uint64_t whole = parts.whole();
    text_table rows({left("part"), {"time"}, {"share"}, left("")});
    const auto add = [&](const char* name, uint64_t amount, double share) {
      rows.add_row({name, time(amount), percent_text(share), share_bar(share)});
    };
    add("kernels", parts.total_kernel_time, parts.kernel_percent);
    if (!report_.copies.empty()) add("copies", parts.total_memcpy_time, parts.memcpy_percent);
    add("between them", parts.overhead(), parts.overhead_percent);
    if (parts.other_time != 0) {
      add("other tasks and interrupts", parts.other_time, percent(parts.other_time, whole));
    }
    if (parts.idle_time != 0) add("idle", parts.idle_time, percent(parts.idle_time, whole));
    if (parts.normalized_runtime) rows.add_row({"runtime, summed over traces", time(whole)});
    rows.add_row({"runtime", time(parts.total_runtime)});
    page_.title(in_unit("Breakdown, from the first kernel or copy to the last"));
    page_.add(rows);
  }

  // The split by instruction is shown where it tells more than the names do.
  void add_kernels() {
    if (report_.breakdown.total_kernel_time == 0) return;
    if (add_layer_tables(page_, scale_, report_.instructions)) return;
    const std::vector<column> columns = {left("kernel"), {"calls"}, {"total"}, {"mean"},
                                         {"min"},        {"max"},   {"share"}};
    const auto cells_of = [&]<class Row>(const Row& row) {
      std::string name = row.name;
      if constexpr (std::is_same_v<Row, layer_row>)
        name = site_text(name, row.chain, row.instruction);
      return cells{name,
                   grouped(row.count),
                   time(row.total),
                   time(row.mean()),
                   time(row.min),
                   time(row.max),
                   percent_text(percent(row.total, report_.breakdown.total_kernel_time))};
    };
    std::set<std::string_view> names;
    const auto tells_more = [&](const layer_row& row) { return !names.insert(row.name).second; };
    if (std::ranges::any_of(report_.instructions, tells_more)) {
      page_.section(in_unit("Hotspots by instruction"), report_.instructions, columns, cells_of);
    } else {
      page_.section(in_unit("Hotspots"), report_.hotspots, columns, cells_of);
    }
  }

  std::string bandwidth(const copy_row& row) const {
    if (row.time == 0) return "";
    const double per_unit = static_cast<double>(row.bytes) / static_cast<double>(row.time);
    return report_.unit == time_unit::ns ? format_bytes(per_unit * 1e9) + "/s"
                                         : fmt::format("{:.3g} B/tick", per_unit);
  }

  void add_copies() {
    page_.section(in_unit("Copies"), report_.copies,
                  {left("route"), {"count"}, {"bytes"}, {"time"}, {"bandwidth"}},
                  [&](const copy_row& row) {
                    return cells{row.source + " -> " + row.destination, grouped(row.count),
                                 std::to_string(row.bytes), time(row.time), bandwidth(row)};
                  });
  }

  void add_agents() {
    page_.section(in_unit("Agents"), report_.agents,
                  {left("agent"), {"dispatches"}, {"busy"}, {"idle"}, {"idle share"}},
                  [&](const agent_row& row) {
                    return cells{row.name, grouped(row.dispatches), time(row.busy), time(row.idle),
                                 percent_text(row.idle_percent())};
                  });
  }

  void add_counters() {
    const auto figure = [](double number) {
      return std::abs(number) < 1e5 ? fmt::format("{:.6g}", number)
                                    : fmt::format("{:.15g}", std::round(number));
    };
    page_.section("Counters", report_.counters,
                  {left("kernel"), left("counter"), {"count"}, {"sum"}, {"mean"}, {"min"}, {"max"}},
                  [&](const counter_row& row) {
                    return cells{
                        row.kernel.empty() ? "-" : site_text(row.kernel, 0, row.instruction),
                        row.unit.empty() ? row.name : row.name + " (" + row.unit + ")",
                        grouped(row.count),
                        figure(row.sum),
                        figure(row.sum / static_cast<double>(row.count)),
                        figure(row.min),
                        figure(row.max)};
                  });
  }

  void add_memory() {
    page_.section("Memory (bytes)", report_.memory,
                  {left("allocator"), {"allocations"}, {"frees"}, {"total"}, {"peak"}, {"unfreed"}},
                  [](const allocator_row& row) {
                    return cells{row.name,
                                 grouped(row.allocations),
                                 row.unfreed ? grouped(row.frees) : "-",
                                 std::to_string(row.bytes),
                                 std::to_string(row.peak),
                                 row.unfreed ? std::to_string(*row.unfreed) : "-"};
                  });
    for (const allocator_row& row : report_.memory) {
      if (row.arena) {
        page_.sentence(fmt::format(
            "{} needs {} bytes, and has {}. Activations and scratch take {}.", row.name,
            grouped(row.peak), grouped(row.arena->capacity), grouped(row.arena->planned)));
      }
      if (row.extent > row.peak) {
        page_.sentence(fmt::format("With alignment and holes, {} needs a pool of {} bytes.",
                                   row.name, row.extent.value_or(0)));
      }
      if (!row.peak_in.empty())
        page_.sentence(fmt::format("{} peaks in {}.", row.name, row.peak_in));
    }
  }

  void add_findings() {
    if (!report_.findings.empty()) page_.title("Findings");
    for (const std::string& sentence : report_.findings) page_.sentence(sentence, "  - ");
  }

  void add_health() {
    const health_report& health = report_.health;
    page_.sentence("Health: " + health.headline(), "");
    for (const std::string& sentence : health.sentences) page_.sentence(sentence, "  - ");
    if (!health.checked) page_.sentence("The input is unchecked: no checksum covers all of it.");
  }

  const timeline& axis_;
  const summary& report_;
  const lifetime_report& lifetime_;
  bool all_tables_;
  time_scale scale_;
  text_page page_;
};

}  // namespace

std::string summary_text(const timeline& axis, const summary& report,
                         const summary_layout& layout) {
  const lifetime_report lifetime = lifetime_of(axis, lifetime_key::name);
  const std::vector<std::string> sources = describe_sources(axis, report);
  const auto with_rows = [&](uint64_t rows) {
    return summary_page(axis, report, lifetime, layout.all_tables, {rows, layout.colour})
        .text(sources);
  };
  if (layout.rows || layout.all_tables) return with_rows(layout.rows.value_or(0));
  // The most rows that fit. Each try is a pass over all rows, so it halves the range.
  uint64_t fits = least_rows;
  for (uint64_t too_many = most_rows + 1; too_many - fits > 1;) {
    const uint64_t rows = (fits + too_many) / 2;
    (std::ranges::count(with_rows(rows), '\n') <= screen_lines ? fits : too_many) = rows;
  }
  return with_rows(fits);
}

}  // namespace flatring::host
