// SPDX-License-Identifier: MIT
#include "formats/export.hpp"

#include <string_view>

#include "cli/command.hpp"
#include "formats/load.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

struct export_format {
  std::string_view name;
  std::string_view extension;
  void (*write)(const export_request&);
};

constexpr export_format formats[] = {
    {"etdump", ".etdp", export_etdump}, {"perfetto", ".pftrace", export_perfetto},
    {"rocpd", ".db", export_rocpd},     {"csv", ".csv", export_csv},
    {"npy", ".npy", export_npy},        {"html", ".html", export_html},
};
constexpr std::string_view format_names = "etdump, perfetto, rocpd, csv, npy or html";

class export_command : public command {
 public:
  void declare(parameter_list& parameters) override {
    parameters = {
        {"CAPTURE", &captures_, "Files to read, or - for standard input"},
        {"-o,--output", &output_, "The file to write; a folder for npy", true},
        {"--to", &format_, fmt::format("{}; by default from the extension", format_names)},
        {"--exact", &exact_, "In an ETDump, keep even what the Inspector cannot open"},
    };
    options_.declare(parameters);
  }

  exit_code run() override {
    const export_format& format = chosen_format();
    for (const std::string& capture : captures_) {
      std::error_code absent;
      if (std::filesystem::equivalent(capture, output_, absent)) {
        throw error("{}: it is also an input; give -o another name", output_);
      }
    }
    const std::vector<trace> traces = load_captures(captures_, options_);
    warn_about_health(traces);
    format.write({traces, output_, exact_, captures_});
    return strict_outcome(traces, options_);
  }

 private:
  const export_format& chosen_format() const {
    const std::string extension = std::filesystem::path(output_).extension().string();
    for (const export_format& format : formats) {
      if (format_.empty() ? format.extension == extension : format.name == format_) return format;
    }
    if (format_.empty()) {
      throw error("{}: the extension names no format; add --to with {}", output_, format_names);
    }
    throw error("--to {}: no such format; use {}", format_, format_names);
  }

  std::vector<std::string> captures_;
  std::string output_;
  std::string format_;
  bool exact_ = false;
  load_options options_;
};

}  // namespace

std::unique_ptr<command> make_export_command() { return std::make_unique<export_command>(); }

}  // namespace flatring::host
