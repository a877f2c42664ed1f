// SPDX-License-Identifier: MIT
#include "reports/check/check.hpp"

#include "cli/capture_options.hpp"
#include "cli/part_options.hpp"
#include "formats/long_capture.hpp"

namespace flatring::host {
namespace {

class check_call {
 public:
  void declare(parameter_list& parameters) {
    parameters = {
        {"CAPTURE", &captures_, "Files to read, or - for standard input"},
        {"--limit", &limits_,
         "NAME.FIGURE=VALUE, any number of times. FIGURE is max, mean, p50, p90, p99 or period of "
         "a span (60ms, 9000ticks), or peak of an allocator (24KiB)",
         true},
        {"--json", &json_, "Print one JSON object"},
    };
    declare_part(part_, parameters);
    declare_batch(options_, parameters);
    options_.declare(parameters);
  }

  exit_code run() {
    std::vector<budget> budgets;
    budgets.reserve(limits_.size());
    for (const std::string& text : limits_) budgets.push_back(parse_budget(text));
    period_meter rhythms = periods_to_watch(budgets);
    const summarized_part part = summarize_part(captures_, options_, part_, console, &rhythms);
    const std::vector<trace>& traces = part.traces;
    const check_report report =
        check_budgets(timeline(traces), part.figures, rhythms, budgets, part.outcome);
    warn_about_health(traces, console);
    fmt::print("{}",
               json_ ? check_json(report) : check_text(report, text_page(0, wants_colour(stdout))));
    return report.passed() ? options_.outcome_for(traces) : exit_code::gate_failed;
  }

 private:
  std::vector<std::string> captures_;
  std::vector<std::string> limits_;
  bool json_ = false;
  part_options part_;
  capture_options options_;
};

}  // namespace

command check_command() {
  return make_command<check_call>("check", "Hold a capture to budgets of time, period and memory");
}

}  // namespace flatring::host
