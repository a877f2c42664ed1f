// SPDX-License-Identifier: MIT
#include "reports/summary/summary.hpp"

#include <fmt/core.h>

#include "cli/capture_options.hpp"
#include "cli/part_options.hpp"
#include "formats/long_capture.hpp"
#include "reports/summary/output.hpp"

namespace flatring::host {
namespace {

class summary_call {
 public:
  void declare(parameter_list& parameters) {
    parameters = {
        {"CAPTURE", &captures_, "Files to read, or - for standard input"},
        {"--json", &json_, "Print one JSON object"},
        {"--all", &all_, "Print every table and row, not only one screen"},
        {"--top", &top_, "Rows in each table; 0 is --all"},
    };
    declare_part(part_, parameters);
    declare_batch(options_, parameters);
    options_.declare(parameters);
  }

  exit_code run() {
    const summarized_part part = summarize_part(captures_, options_, part_, console);
    const timeline axis(part.traces);
    const summary& report = part.figures;
    fmt::print(
        "{}", json_ ? summary_json(axis, report)
                    : summary_text(axis, report, {all_ || top_ == 0U, top_, wants_colour(stdout)}));
    return options_.outcome_for(part.traces);
  }

 private:
  std::vector<std::string> captures_;
  bool json_ = false;
  bool all_ = false;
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
