// SPDX-License-Identifier: MIT
#include "reports/diff/diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/runs.hpp"
#include "support/json.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_contributors = 3;

enum class subject : uint8_t { total, operation, memory };

// Calls visit(kind, row) for each row that fails the gate.
void for_each_culprit(const diff_report& report, auto visit) {
  const auto visit_all = [&](subject kind, const std::vector<diff_row>& rows) {
    for (const diff_row& row : rows) {
      if (row.over_limit) visit(kind, row);
    }
  };
  visit_all(subject::operation, report.operators);
  visit_all(subject::total, report.totals);
  visit_all(subject::memory, report.memory);
}

const char* verdict_name(subject kind, trend outcome) {
  switch (outcome) {
    case trend::more: return kind == subject::memory ? "larger" : "slower";
    case trend::less: return kind == subject::memory ? "smaller" : "faster";
    case trend::added: return "added";
    case trend::removed: return "removed";
    case trend::same: break;
  }
  return "same";
}

std::string name_of(subject kind, const diff_row& row) {
  const operator_key& key = row.key;
  if (kind == subject::operation) return site_text(key.name, key.chain, key.instruction);
  if (kind == subject::memory) return key.name.empty() ? "all allocators" : key.name;
  if (row.per_call) return "the base's calls";
  return key.name.empty() ? "a run" : "run " + key.name;
}

time_scale scale_of(const diff_report& report) {
  double longest = 0;
  for (const diff_row& row : report.operators) {
    if (!row.key.foreign) longest = std::max({longest, row.reference, row.figures.after});
  }
  return {report.unit, longest};
}

class diff_page {
 public:
  diff_page(const diff_report& report, text_page page)
      : report_(report), scale_(scale_of(report)), page_(std::move(page)) {}

  std::string text(const both<std::string>& files) {
    page_.sentence(files[0] + ", " + describe_runs(report_.runs[0]), "base: ");
    page_.sentence(files[1] + ", " + describe_runs(report_.runs[1]), "new:  ");
    add_table(fmt::format("Total time ({})", scale_.name()), subject::total, report_.totals);
    add_table(fmt::format("Self time in a run ({})", scale_.name()), subject::operation,
              report_.operators);
    add_table("Peak memory (bytes)", subject::memory, report_.memory);
    add_outcome();
    return page_.text();
  }

 private:
  std::string number(subject kind, const diff_row& row, double figure) const {
    const bool plain = kind == subject::memory || row.key.foreign;
    return plain ? fmt::format("{:.0f}", figure) : scale_.number(figure);
  }

  static std::string percent_of(const diff_row& row) {
    const std::optional<double> change = row.percent_change();
    return change && row.outcome != trend::removed ? fmt::format("{:+.1f}%", *change) : "";
  }

  static std::string remark_on(subject kind, const diff_row& row) {
    std::string text = row.outcome == trend::same ? "" : verdict_name(kind, row.outcome);
    const auto append = [&](const std::string& more) { text += (text.empty() ? "" : ", ") + more; };
    if (kind != subject::operation) return text;
    if (row.key.foreign) append("own ticks");
    if (row.per_call) {
      append("per call");
    } else if (row.calls[0] != 0 && row.calls[1] != 0 &&
               std::abs(row.calls[0] - row.calls[1]) >= 0.5) {
      append(fmt::format("{:.0f} -> {:.0f} calls", row.calls[0], row.calls[1]));
    }
    return text;
  }

  void add_table(const std::string& title, subject kind, const std::vector<diff_row>& rows) {
    const char* noise = kind == subject::memory ? "" : "noise";
    page_.section(title, rows, {left("name"), {"base"}, {"new"}, {"change"}, {noise}, left("")},
                  [&](const diff_row& row) {
                    const measured_change& figures = row.figures;
                    return cells{
                        name_of(kind, row),
                        row.outcome == trend::added ? "-" : number(kind, row, figures.before),
                        row.outcome == trend::removed ? "-" : number(kind, row, figures.after),
                        percent_of(row),
                        figures.noise ? number(kind, row, *figures.noise) : "",
                        remark_on(kind, row)};
                  });
  }

  std::string describe(subject kind, const diff_row& row) const {
    std::string_view unit = row.key.foreign ? "ticks" : scale_.name();
    if (kind == subject::memory) unit = "bytes";
    const std::string change = percent_of(row);
    return fmt::format("{}: {} -> {} {}{}", name_of(kind, row),
                       number(kind, row, row.figures.before), number(kind, row, row.figures.after),
                       unit, change.empty() ? "" : " (" + change + ")");
  }

  // Where a total fails, what added most to it may itself be new or within the limit.
  void add_contributors() {
    if (std::ranges::none_of(report_.totals, &diff_row::over_limit)) return;
    size_t shown = 0;
    for (const diff_row& row : report_.operators) {
      const bool grew = row.outcome == trend::more || row.outcome == trend::added;
      if (!grew || row.over_limit || shown++ >= max_contributors) continue;
      page_.sentence("adding to the total: " + describe(subject::operation, row), "  - ");
    }
  }

  void add_outcome() {
    if (!report_.obstacles.empty()) {
      page_.title("Failed: the times cannot be judged");
    } else if (report_.limit_percent) {
      page_.title(fmt::format(report_.passed() ? fmt::runtime("Passed: nothing grew by over {}%")
                                               : fmt::runtime("Failed: these grew by over {}%"),
                              *report_.limit_percent));
    }
    for (const std::string& sentence : report_.obstacles) page_.sentence(sentence, "  - ");
    for_each_culprit(report_, [&](subject kind, const diff_row& row) {
      page_.sentence(describe(kind, row), "  - ");
    });
    add_contributors();
  }

  const diff_report& report_;
  time_scale scale_;
  text_page page_;
};

void write_row(json_writer& out, subject kind, const diff_row& row) {
  out.field("name", row.key.name);
  if (row.key.instruction >= 0) {
    out.field("chain", row.key.chain);
    out.field("instruction", row.key.instruction);
  }
  if (row.key.foreign) out.field("other_clock", true);
  if (kind != subject::memory) out.field("per", row.per_call ? "call" : "run");
  if (row.outcome != trend::added) out.field("base", row.figures.before);
  if (row.outcome != trend::removed) out.field("new", row.figures.after);
  if (const std::optional<double> change = row.percent_change()) out.field("percent", *change);
  if (row.figures.noise) out.field("noise", *row.figures.noise);
  if (kind == subject::operation) {
    out.field("base_calls", row.calls[0]);
    out.field("new_calls", row.calls[1]);
  }
  out.field("verdict", verdict_name(kind, row.outcome));
  out.field("over_limit", row.over_limit);
}

}  // namespace

std::string diff_text(const both<std::string>& files, const diff_report& report, text_page page) {
  return diff_page(report, std::move(page)).text(files);
}

std::string diff_json(const diff_report& report) {
  json_writer out;
  const auto list = [&](const char* key, subject kind, const std::vector<diff_row>& rows) {
    out.key(key).array([&] {
      for (const diff_row& row : rows) out.object([&] { write_row(out, kind, row); });
    });
  };
  out.object([&] {
    out.field("unit", unit_name(report.unit));
    out.field("passed", report.passed());
    if (report.limit_percent) out.field("limit_percent", *report.limit_percent);
    out.field("base_runs", report.runs[0].complete);
    out.field("new_runs", report.runs[1].complete);
    list("totals", subject::total, report.totals);
    list("operators", subject::operation, report.operators);
    list("memory", subject::memory, report.memory);
    out.key("culprits").array([&] {
      for_each_culprit(report, [&](subject kind, const diff_row& row) {
        constexpr const char* kinds[] = {"total", "operator", "memory"};
        out.object([&] {
          out.field("kind", kinds[static_cast<size_t>(kind)]);
          write_row(out, kind, row);
        });
      });
    });
    out.key("obstacles").values(report.obstacles);
    out.key("warnings").values(report.warnings);
  });
  return std::string(out.text()) + '\n';
}

}  // namespace flatring::host
