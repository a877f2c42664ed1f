// SPDX-License-Identifier: MIT
//
// flatring query: SQL over one or many captures.
#include "formats/rocpd/query.hpp"

#include "cli/capture_options.hpp"

namespace flatring::host {
namespace {

class query_command : public command {
 public:
  void declare(parameter_list& parameters) override {
    parameters = {
        {"SQL", &query_, "One SELECT over kernels, regions, memory_copies and rocpd's other views"},
        {"CAPTURE", &paths_, "Captures or rocpd databases, or - for standard input"},
        {"--json", &json_, "Print a list with an object for each row"},
    };
    options_.declare(parameters);
  }

  exit_code run() override {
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

std::unique_ptr<command> make_query_command() { return std::make_unique<query_command>(); }

}  // namespace flatring::host
