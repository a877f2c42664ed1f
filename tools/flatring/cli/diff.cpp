// SPDX-License-Identifier: MIT
#include "reports/diff/diff.hpp"

#include <cmath>
#include <cstdlib>

#include "cli/capture_options.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

double parse_percent(const std::string& text) {
  char* rest = nullptr;
  const double number = std::strtod(text.c_str(), &rest);
  const std::string_view suffix = rest;
  if (rest == text.c_str() || !(suffix.empty() || suffix == "%") || !std::isfinite(number) ||
      number < 0) {
    throw error("--fail-over {}: give a percentage of 0 or more, such as 5%", text);
  }
  return number;
}

class diff_call {
 public:
  void declare(parameter_list& parameters) {
    parameters = {
        {"BASE", &base_, "The capture before the change"},
        {"NEW", &changed_, "The capture after it"},
        {"--fail-over", &limits_, "Exit with 1 where time or memory grew by more, such as 5%"},
        {"--json", &json_, "Print one JSON object"},
        {"--top", &top_, text_page::rows_help},
        {"--base-elf", &base_elf_, "The ELF file of BASE, where it is not that of --elf"},
        {"--base-model", &base_models_, "The model of BASE, where it is not that of --model"},
        {"--base-pte", &base_pte_, "The same, for one ExecuTorch model"},
    };
    options_.declare(parameters);
  }

  exit_code run() {
    // A list, so that an empty value, as from an unset variable, cannot switch the gate off.
    std::optional<double> limit;
    for (const std::string& text : limits_) limit = parse_percent(text);
    if (base_ == "-" && changed_ == "-") {
      throw error("standard input can be read only once; save one capture to a file");
    }
    load_options base_options = options_;
    if (!base_elf_.empty()) base_options.elf = base_elf_;
    if (!base_pte_.empty() || !base_models_.empty()) {
      base_options.pte = base_pte_;
      base_options.models = base_models_;
      base_options.etrecords.clear();
    }
    const std::vector<trace> base = load_captures({base_}, base_options, console);
    const std::vector<trace> changed = load_captures({changed_}, options_, console);
    const timeline base_axis(base);
    const timeline changed_axis(changed);
    if (base_axis.unit() != changed_axis.unit()) {
      const bool base_lacks = base_axis.unit() == time_unit::ticks;
      throw error(
          "{}: it states no clock rate and {} does, so their times cannot be compared; "
          "give --clock-hz",
          base_lacks ? base_ : changed_, base_lacks ? changed_ : base_);
    }

    const diff_report report = diff_captures(base_axis, changed_axis, limit);
    warn_about_health(base, console);
    warn_about_health(changed, console);
    console.warn_of_each(report.warnings);
    console.print(
        json_ ? diff_json(report)
              : diff_text({base_, changed_}, report, text_page(top_, wants_colour(stdout))));
    if (report.outcome() == gate_outcome::inconclusive && options_.strict) {
      console.note("flatring: --strict: the outcome is inconclusive");
      return exit_code::gate_failed;
    }
    if (report.outcome() == gate_outcome::failed || options_.outcome_for(base) != exit_code::done) {
      return exit_code::gate_failed;
    }
    return options_.outcome_for(changed);
  }

 private:
  std::string base_;
  std::string changed_;
  std::vector<std::string> limits_;
  bool json_ = false;
  std::optional<uint64_t> top_;
  std::string base_elf_;
  std::string base_pte_;
  std::vector<std::string> base_models_;
  capture_options options_;
};

}  // namespace

command diff_command() {
  return make_command<diff_call>("diff", "Timing and memory changes between two captures");
}

}  // namespace flatring::host
