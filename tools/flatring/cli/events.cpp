// SPDX-License-Identifier: MIT
#include "cli/capture_options.hpp"
#include "cli/part_options.hpp"
#include "formats/long_capture.hpp"
#include "reports/events/event_list.hpp"

namespace flatring::host {
namespace {

class events_call {
 public:
  void declare(parameter_list& parameters) {
    parameters = {
        {"CAPTURE", &captures_, "Files to read, or - for standard input"},
        {"--json", &list_.json, "Print one JSON object a line"},
        {"--runs", &list_.runs, "With --json, add a line where each run begins"},
        {"--gaps", &list_.gaps, "With --json, add a line where events are missing"},
    };
    declare_part(part_, parameters);
    declare_batch(options_, parameters);
    options_.declare(parameters);
  }

  exit_code run() {
    const std::vector<trace> traces = load_part(captures_, options_, part_, console).traces;
    const timeline axis(traces);
    list_events(axis, list_, [](std::string_view line) { fmt::print("{}\n", line); });
    warn_about_health(traces, console);
    console.warn_of_each(axis.warnings());
    return options_.outcome_for(traces);
  }

 private:
  std::vector<std::string> captures_;
  event_list_options list_;
  part_options part_;
  capture_options options_;
};

}  // namespace

command events_command() {
  return make_command<events_call>("events", "Every event, in recorded order");
}

}  // namespace flatring::host
