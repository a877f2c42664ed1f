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
constexpr size_t max_unsettled = 8;
constexpr int max_digits = 12;

const char* subject_name(subject kind) {
  switch (kind) {
    case subject::total: return "total";
    case subject::operation: return "operator";
    case subject::memory: return "memory";
    case subject::whole_run: return "run";
    case subject::whole_span: return "span";
    case subject::interrupts: return "interrupts";
    case subject::hang: return "hang";
    case subject::lifetime_mean: return "lifetime_mean";
    case subject::lifetime_p99: return "lifetime_p99";
  }
  return "";
}

const char* outcome_name(gate_outcome outcome) {
  if (outcome == gate_outcome::inconclusive) return "inconclusive";
  return outcome == gate_outcome::passed ? "passed" : "failed";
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
    add_table(fmt::format("Total time ({})", scale_.name()), report_.totals);
    add_table(fmt::format("Whole time, with gaps and interrupts ({})", scale_.name()),
              report_.whole);
    add_table(fmt::format("Self time in a run ({})", scale_.name()), report_.operators);
    add_table(fmt::format("Counted on the device since attach() ({})", scale_.name()),
              report_.lifetime);
    add_table("Peak memory (bytes)", report_.memory);
    add_outcome();
    return page_.text();
  }

 private:
  std::string number(const diff_row& row, double figure) const {
    const bool plain = row.kind == subject::memory || row.key.foreign;
    if (plain) return fmt::format("{:.0f}", figure);
    // Two figures that count as different must look so.
    int digits = 3;
    const auto look_alike = [&] {
      return scale_.number(row.figures.before, digits) == scale_.number(row.figures.after, digits);
    };
    while (row.outcome != trend::same && digits < max_digits && look_alike()) ++digits;
    return scale_.number(figure, digits);
  }

  static std::string percent_of(const diff_row& row) {
    const std::optional<double> change = row.percent_change();
    if (!change || row.outcome == trend::removed) return "";
    if (row.outcome == trend::same) return fmt::format("{:+.1f}%", *change);
    return (*change > 0 ? "+" : "") + significant(*change, 1, 1) + "%";
  }

  static std::string remark_on(const diff_row& row) {
    std::string text = row.outcome == trend::same ? "" : verdict_name(row.kind, row.outcome);
    const auto append = [&](const std::string& more) { text += (text.empty() ? "" : ", ") + more; };
    if (row.at_least) append("at least");
    if (row.kind != subject::operation) return text;
    if (row.key.foreign) append("own ticks");
    if (row.per_call) {
      append("per call");
    } else if (row.calls[0] != 0 && row.calls[1] != 0 &&
               std::abs(row.calls[0] - row.calls[1]) >= 0.5) {
      append(fmt::format("{:.0f} -> {:.0f} calls", row.calls[0], row.calls[1]));
    }
    return text;
  }

  void add_table(const std::string& title, const std::vector<diff_row>& rows) {
    const char* noise = &rows == &report_.memory ? "" : "noise";
    page_.section(title, rows, {left("name"), {"base"}, {"new"}, {"change"}, {noise}, left("")},
                  [&](const diff_row& row) {
                    const measured_change& figures = row.figures;
                    return cells{row.title(),
                                 row.outcome == trend::added ? "-" : number(row, figures.before),
                                 row.outcome == trend::removed ? "-" : number(row, figures.after),
                                 percent_of(row),
                                 figures.noise ? number(row, *figures.noise) : "",
                                 remark_on(row)};
                  });
  }

  std::string describe(const diff_row& row) const {
    std::string_view unit = row.key.foreign ? "ticks" : scale_.name();
    if (row.kind == subject::memory) unit = "bytes";
    const std::string change = percent_of(row);
    return fmt::format("{}: {} -> {}{} {}{}", row.title(), number(row, row.figures.before),
                       row.at_least ? "at least " : "", number(row, row.figures.after), unit,
                       change.empty() ? "" : " (" + change + ")");
  }

  // Where a total fails, what added most to it may itself be new or within the limit.
  void add_contributors() {
    if (std::ranges::none_of(report_.totals, &diff_row::over_limit)) return;
    size_t shown = 0;
    for (const diff_row& row : report_.operators) {
      const bool grew = row.outcome == trend::more || row.outcome == trend::added;
      if (!grew || row.over_limit || shown++ >= max_contributors) continue;
      page_.sentence("adding to the total: " + describe(row), "  - ");
    }
  }

  void add_advice_on_waiting() {
    const std::vector<const diff_row*> culprits = report_.culprits();
    const auto is_whole_time = [](const diff_row* row) {
      return row->kind == subject::whole_run || row->kind == subject::whole_span;
    };
    if (culprits.empty() || !std::ranges::all_of(culprits, is_whole_time)) return;
    page_.sentence(
        "No span's own time grew as much, so this is waiting or untraced work. `flatring explain "
        "NAME NEW` shows what ran meanwhile.");
  }

  void add_outcome() {
    const gate_outcome outcome = report_.outcome();
    if (!report_.obstacles.empty()) {
      page_.title("Failed: the times cannot be judged");
    } else if (outcome == gate_outcome::failed) {
      page_.title(fmt::format("Failed: these grew by over {}%", report_.limit_percent.value_or(0)));
    } else if (outcome == gate_outcome::passed && report_.limit_percent) {
      page_.title(fmt::format("Passed: nothing grew by over {}%", *report_.limit_percent));
    }
    for (const std::string& sentence : report_.obstacles) page_.sentence(sentence, "  - ");
    for (const diff_row* row : report_.culprits()) page_.sentence(describe(*row), "  - ");
    add_contributors();
    add_advice_on_waiting();

    const std::vector<std::string>& unsettled = report_.unsettled;
    if (unsettled.empty()) return;
    page_.title(outcome == gate_outcome::failed ? "Also in doubt"
                                                : "Inconclusive: a slowdown cannot be ruled out");
    const size_t shown = std::min(unsettled.size(), max_unsettled);
    for (size_t index = 0; index < shown; ++index) page_.sentence(unsettled[index], "  - ");
    if (shown == unsettled.size()) return;
    page_.sentence(fmt::format("and {} more; --json has all", grouped(unsettled.size() - shown)));
  }

  const diff_report& report_;
  time_scale scale_;
  text_page page_;
};

void write_row(json_writer& out, const diff_row& row) {
  out.field("kind", subject_name(row.kind));
  out.field("name", row.key.name);
  if (!row.new_name.empty()) out.field("new_name", row.new_name);
  if (row.key.instruction >= 0) {
    out.field("chain", row.key.chain);
    out.field("instruction", row.key.instruction);
  }
  if (row.key.foreign) out.field("other_clock", true);
  if (row.kind != subject::memory) out.field("per", row.per_call ? "call" : "run");
  if (row.outcome != trend::added) out.field("base", row.figures.before);
  if (row.outcome != trend::removed) out.field("new", row.figures.after);
  if (const std::optional<double> change = row.percent_change()) out.field("percent", *change);
  if (row.figures.noise) out.field("noise", *row.figures.noise);
  if (row.kind == subject::operation) {
    out.field("base_calls", row.calls[0]);
    out.field("new_calls", row.calls[1]);
  }
  if (row.figures.paired) out.field("paired", true);
  if (row.at_least) out.field("at_least", true);
  out.field("verdict", verdict_name(row.kind, row.outcome));
  out.field("over_limit", row.over_limit);
}

}  // namespace

std::string diff_text(const both<std::string>& files, const diff_report& report, text_page page) {
  return diff_page(report, std::move(page)).text(files);
}

std::string diff_json(const diff_report& report) {
  json_writer out;
  const auto list = [&](const char* key, const std::vector<diff_row>& rows) {
    out.key(key).array([&] {
      for (const diff_row& row : rows) out.object([&] { write_row(out, row); });
    });
  };
  out.object([&] {
    out.field("unit", unit_name(report.unit));
    out.field("outcome", outcome_name(report.outcome()));
    out.field("passed", report.outcome() != gate_outcome::failed);
    if (report.limit_percent) out.field("limit_percent", *report.limit_percent);
    out.field("base_runs", report.runs[0].complete);
    out.field("new_runs", report.runs[1].complete);
    list("totals", report.totals);
    list("whole", report.whole);
    list("operators", report.operators);
    list("lifetime", report.lifetime);
    list("memory", report.memory);
    out.key("culprits").array([&] {
      for (const diff_row* row : report.culprits()) out.object([&] { write_row(out, *row); });
    });
    out.key("unsettled").values(report.unsettled);
    out.key("obstacles").values(report.obstacles);
    out.key("warnings").values(report.warnings);
  });
  return std::string(out.text()) + '\n';
}

}  // namespace flatring::host
