// SPDX-License-Identifier: MIT
#include "formats/registry.hpp"

#include "cli/capture_options.hpp"
#include "cli/part_options.hpp"
#include "formats/long_capture.hpp"
#include "platform/files.hpp"

namespace flatring::host {
namespace {

class export_call {
 public:
  void declare(parameter_list& parameters) {
    parameters = {
        {"CAPTURE", &captures_, "Files to read, or - for standard input"},
        {"-o,--output", &output_, "The file to write; a folder for npy", true},
        {"--to", &to_,
         fmt::format("{}; by default from the extension. Or a time: only up to then",
                     export_format_names())},
        {"--exact", &exact_, "In an ETDump, keep even what the Inspector cannot open"},
    };
    declare_part(part_, parameters, false);
    declare_batch(options_, parameters);
    options_.declare(parameters);
  }

  exit_code run() {
    // No format's name starts as a number does, so --to can be given once in each sense.
    std::string format_name;
    for (const std::string& value : to_) {
      (value.find_first_of("0123456789.") == 0 ? part_.to : format_name) = value;
    }
    const file_format& format = export_format(format_name, output_);
    const input_guard inputs;
    const std::vector<trace> traces = load_part(captures_, options_, part_, console).traces;
    warn_about_health(traces, console);
    format.write({traces, output_, exact_, console});
    return options_.outcome_for(traces);
  }

 private:
  std::vector<std::string> captures_;
  std::string output_;
  std::vector<std::string> to_;
  bool exact_ = false;
  part_options part_;
  capture_options options_;
};

}  // namespace

command export_command() {
  return make_command<export_call>("export",
                                   "Convert to ETDump, Perfetto, rocpd, CSV, NumPy or HTML");
}

}  // namespace flatring::host
