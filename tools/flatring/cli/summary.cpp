// SPDX-License-Identifier: MIT
#include "reports/summary/summary.hpp"

#include <fmt/core.h>

#include "cli/capture_options.hpp"
#include "cli/part_options.hpp"
#include "reports/summary/output.hpp"
#include "support/text_page.hpp"

namespace flatring::host {
namespace {

class summary_call {
 public:
  void declare(parameter_list& parameters) {
    parameters = {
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
    const timeline axis(traces);
    const summary report = summarize(axis, console);
    fmt::print("{}", json_ ? summary_json(axis, report)
                           : summary_text(axis, report, text_page(top_, wants_colour(stdout))));
    return options_.outcome_for(traces);
  }

 private:
  std::vector<std::string> captures_;
  bool json_ = false;
  std::optional<uint64_t> top_;
  part_options part_;
  capture_options options_;
};

}  // namespace

command summary_command() {
  return make_command<summary_call>(
      "summary", "Where the time went, memory use, and whether the trace can be trusted");
}

}  // namespace flatring::host
