// SPDX-License-Identifier: MIT
#include "formats/html/html.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "formats/html/page/assets.hpp"
#include "formats/html/timeline_data.hpp"
#include "reports/summary/summary.hpp"
#include "reports/summary/tensor_rows.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_table_rows = 500;
constexpr size_t max_sentences = 50;

std::string title_of(std::span<const trace> traces) {
  const std::string& path = traces.front().source;
  const std::string name = report_name(path.substr(path.find_last_of('/') + 1));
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

class report_data {
 public:
  report_data(const timeline& axis, observer& watcher) : summary_(summarize(axis, watcher)) {
    json_.object([&] {
      json_.field("title", title_of(axis.traces()));
      write_totals();
      json_.key("health").object([&] { write(summary_.health); });
      json_.key("breakdown").object([&] { write(summary_.breakdown); });
      write_sentences("findings", summary_.findings);
      write_table("rows", summary_.rows);
      write_table("foreign_rows", summary_.foreign_rows);
      std::erase_if(summary_.instructions,
                    [](const kernel_row& row) { return row.instruction < 0; });
      write_table("instructions", summary_.instructions);
      write_table("open_spans", summary_.open_spans);
      write_table("memory", summary_.memory);
      write_table("counters", summary_.counters);
      write_table("tensors", summarize_tensors(axis.traces()));
      omitted_["timeline"] = write_timeline_fields(json_, axis);
      json_.key("omitted").object([&] {
        for (const auto& [key, count] : omitted_) json_.field(key, count);
      });
    });
  }

  std::string_view text() const { return json_.text(); }

 private:
  void write_totals() {
    json_.field("unit", unit_name(summary_.unit));
    json_.field("events", summary_.events);
    json_.field("traced_time", summary_.traced_time);
    json_.key("runs").object([&] {
      json_.field("complete", summary_.runs.complete);
      json_.field("partial", summary_.runs.partial);
    });
  }

  void write_sentences(const char* key, const std::vector<std::string>& sentences) {
    json_.key(key).array([&] {
      const size_t shown = std::min(sentences.size(), max_sentences);
      for (size_t index = 0; index < shown; ++index) json_.value(printable(sentences[index]));
      if (shown < sentences.size())
        json_.value(fmt::format("And {} more.", sentences.size() - shown));
    });
  }

  template <class Row>
  void write_table(const char* key, const std::vector<Row>& rows) {
    const size_t shown = std::min(rows.size(), max_table_rows);
    omitted_[key] = rows.size() - shown;
    json_.key(key).array([&] {
      for (const Row& row : std::span(rows).first(shown)) {
        json_.object([&] {
          json_.field("name", report_name(row.name));
          write(row);
        });
      }
    });
  }

  void write_instruction(int32_t instruction) {
    if (instruction >= 0) json_.field("instruction", instruction);
  }

  void write_range(const auto& row, double mean) {
    json_.field("min", row.min);
    json_.field("max", row.max);
    json_.field("mean", mean);
  }

  void write(const health_report& health) {
    json_.field("lost", health.lost);
    json_.field("lost_is_lower_bound", health.lost_is_lower_bound);
    json_.field("damaged", health.damaged);
    json_.field("dead_clock", health.dead_clock);
    write_sentences("warnings", health.warnings);
  }

  void write(const time_breakdown& breakdown) {
    json_.field("kernel", breakdown.kernel_percent);
    json_.field("copy", breakdown.memcpy_percent);
    json_.field("overhead", breakdown.overhead_percent);
    json_.field("runtime", breakdown.normalized_runtime.value_or(breakdown.total_runtime));
  }

  void write(const summary_row& row) {
    json_.field("count", row.count);
    json_.field("total", row.total);
    json_.field("self", row.self);
    json_.field("p50", row.p50);
    json_.field("p99", row.p99);
    write_range(row, row.mean);
    json_.key("per_run").object([&] {
      json_.field("runs", row.per_run.runs);
      json_.field("deviation", row.per_run.deviation);
      write_range(row.per_run, row.per_run.mean);
    });
  }

  void write(const kernel_row& row) {
    write_instruction(row.instruction);
    json_.field("count", row.count);
    json_.field("total", row.total);
    write_range(row, static_cast<double>(row.total) / static_cast<double>(row.count));
  }

  void write(const open_span_row& row) {
    write_instruction(row.instruction);
    json_.field("task", report_name(row.task));
    json_.field("age", row.age);
  }

  void write(const allocator_row& row) {
    json_.field("allocations", row.allocations);
    json_.field("frees", row.frees);
    json_.field("bytes", row.bytes);
    json_.field("peak", row.peak);
    if (row.unfreed) json_.field("unfreed", *row.unfreed);
  }

  void write(const counter_row& row) {
    write_instruction(row.instruction);
    json_.field("kernel", report_name(row.kernel));
    json_.field("unit", report_name(row.unit));
    json_.field("count", row.count);
    write_range(row, row.sum / static_cast<double>(row.count));
  }

  void write(const tensor_row& row) {
    json_.field("site", report_name(row.site));
    json_.field("type", report_name(row.type));
    json_.field("count", row.whole + row.digests + row.missing);
    json_.field("stored", stored_as(row));
    if (!std::isnan(row.minimum)) json_.field("min", row.minimum);
    if (!std::isnan(row.maximum)) json_.field("max", row.maximum);
    if (!std::isnan(row.mean)) json_.field("mean", row.mean);
    if (row.whole + row.digests != 0) json_.field("nans", row.nan_count);
  }

  summary summary_;
  json_writer json_;
  std::map<std::string, size_t> omitted_;
};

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

void write_html(const timeline& axis, output_file& file, observer& watcher) {
  std::string_view page = report_assets::page;
  const auto write_up_to = [&](std::string_view marker) {
    const size_t found = page.find(marker);
    file.write(page.substr(0, found));
    page.remove_prefix(found + marker.size());
  };
  write_up_to("{{style}}");
  file.write(report_assets::style);
  write_up_to("{{data}}");
  file.write(without_markup(report_data(axis, watcher).text()));
  write_up_to("{{scripts}}");
  for (const std::string_view script : report_assets::scripts) file.write(script);
  file.write(page);
}

}  // namespace flatring::host
