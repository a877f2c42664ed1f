// SPDX-License-Identifier: MIT
//
// flatring events: every event, in recorded order.
#include "cli/command.hpp"
#include "formats/load.hpp"
#include "platform/terminal.hpp"
#include "reports/events/event_list.hpp"

namespace flatring::host {
namespace {

class events_command : public command {
 public:
  void declare(parameter_list& parameters) override {
    parameters = {
        {"CAPTURE", &captures_, "Files to read, or - for standard input"},
        {"--json", &list_.json, "Print one JSON object a line"},
        {"--runs", &list_.runs, "With --json, add a line where each run begins"},
        {"--gaps", &list_.gaps, "With --json, add a line where events are missing"},
    };
    options_.declare(parameters);
  }

  exit_code run() override {
    const std::vector<trace> traces = load_captures(captures_, options_);
    const timeline axis(traces);
    print_events(axis, list_);
    warn_about_health(traces);
    for (const std::string& sentence : axis.warnings()) warn(sentence);
    return strict_outcome(traces, options_);
  }

 private:
  std::vector<std::string> captures_;
  event_list_options list_;
  load_options options_;
};

}  // namespace

std::unique_ptr<command> make_events_command() { return std::make_unique<events_command>(); }

}  // namespace flatring::host
