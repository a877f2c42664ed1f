// SPDX-License-Identifier: MIT
#include <fmt/core.h>

#include "cli/capture_options.hpp"
#include "cli/part_options.hpp"
#include "reports/explain/explanation.hpp"
#include "reports/lifetime/lifetime.hpp"

namespace flatring::host {
namespace {

class explain_call {
 public:
  void declare(parameter_list& parameters) {
    parameters = {
        {"NAME", &name_, "The name of a span, or of a run"},
        {"CAPTURE", &captures_, "Files to read, or - for standard input"},
        {"--json", &json_, "Print one JSON object"},
        {"--top", &top_, text_page::rows_help},
    };
    declare_part(part_, parameters);
    options_.declare(parameters);
  }

  exit_code run() {
    std::vector<trace> traces = load_captures(captures_, options_, console);
    keep_part(traces, part_, console);
    warn_about_health(traces, console);
    add_longest_runs(traces);
    const timeline axis(traces);
    const explained_span report = explain(axis, name_);
    console.warn_of_each(open_for_longer(axis, report));
    console.warn_of_each(longer_than_kept(axis, name_, report.longest.time.duration()));
    fmt::print("{}", json_ ? explanation_json(axis, report)
                           : explanation_text(axis, report, text_page(top_, wants_colour(stdout))));
    return options_.outcome_for(traces);
  }

 private:
  std::string name_;
  std::vector<std::string> captures_;
  bool json_ = false;
  std::optional<uint64_t> top_;
  part_options part_;
  capture_options options_;
};

}  // namespace

command explain_command() {
  return make_command<explain_call>(
      "explain",
      "The longest span of a name beside a typical one, and what the difference went to");
}

}  // namespace flatring::host
