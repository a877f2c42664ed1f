// SPDX-License-Identifier: MIT
//
// flatring summary: where the time went, memory use, and whether the trace can be trusted.
#include "reports/summary/summary.hpp"

#include <fmt/core.h>

#include "cli/capture_options.hpp"
#include "reports/summary/output.hpp"
#include "support/text_page.hpp"

namespace flatring::host {
namespace {

class summary_command : public command {
 public:
  void declare(parameter_list& parameters) override {
    parameters = {
        {"CAPTURE", &captures_, "Files to read, or - for standard input"},
        {"--json", &json_, "Print one JSON object"},
        {"--top", &top_, text_page::rows_help},
    };
    options_.declare(parameters);
  }

  exit_code run() override {
    const std::vector<trace> traces = load_captures(captures_, options_, console);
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
  capture_options options_;
};

}  // namespace

std::unique_ptr<command> make_summary_command() { return std::make_unique<summary_command>(); }

}  // namespace flatring::host
