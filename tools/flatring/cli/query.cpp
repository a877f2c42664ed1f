// SPDX-License-Identifier: MIT
#include "formats/rocpd/query.hpp"

#include "cli/capture_options.hpp"

namespace flatring::host {
namespace {

class query_call {
 public:
  void declare(parameter_list& parameters) {
    parameters = {
        {"SQL", &query_, "One SELECT over kernels, regions, memory_copies and rocpd's other views"},
        {"CAPTURE", &paths_, "Captures or rocpd databases, or - for standard input"},
        {"--json", &json_, "Print a list with an object for each row"},
    };
    options_.declare(parameters);
  }

  exit_code run() {
    const query_result result = run_query(query_, paths_, json_, options_, console);
    fmt::print("{}", result.text);
    return options_.outcome_for(result.traces);
  }

 private:
  std::string query_;
  std::vector<std::string> paths_;
  bool json_ = false;
  capture_options options_;
};

}  // namespace

command query_command() {
  return make_command<query_call>("query", "SQL over one or many captures");
}

}  // namespace flatring::host
