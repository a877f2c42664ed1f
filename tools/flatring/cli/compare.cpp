// SPDX-License-Identifier: MIT

#include "cli/capture_options.hpp"
#include "reports/compare/comparison.hpp"
#include "reports/compare/modules.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

class compare_call {
 public:
  void declare(parameter_list& parameters) {
    parameters = {
        {"REFERENCE", &reference_.path, "The capture, or folder of .npy files, that is right"},
        {"NEW", &candidate_.path, "The capture or folder to check"},
        {"--atol", &limits_.absolute, "Allow each element this absolute error"},
        {"--rtol", &limits_.relative, "Allow each element this fraction of the reference's, too"},
        {"--max-mse", &limits_.max_mse, "Allow a mean squared error up to this"},
        {"--min-snr", &limits_.min_snr, "Allow a signal-to-noise ratio down to this, in dB"},
        {"--min-cosine", &limits_.min_cosine, "Allow a cosine similarity down to this"},
        {"--run", &candidate_.run, "Check only this run of NEW"},
        {"--reference-run", &reference_.run, "Use only this run of REFERENCE"},
        {"--reference-tensors", &reference_options_.tensors, "As --tensors, for REFERENCE"},
        {"--reference-pick", &reference_options_.pick, "As --pick, for REFERENCE"},
        {"--json", &json_, "Print one JSON object"},
    };
    options_.declare(parameters);
  }

  exit_code run() {
    check_usage();
    const loaded_tensors known =
        load_tensors(reference_.path, reference_options_, "--reference-pick", console);
    const loaded_tensors recorded = load_tensors(candidate_.path, options_, "--pick", console);
    reference_.tensors = known.tensors;
    candidate_.tensors = recorded.tensors;
    place_by_module(reference_.tensors, known.folder.stems, recorded.traces);
    comparison result = compare_sides(reference_, candidate_, limits_);
    for (const npy_folder* folder : {&recorded.folder, &known.folder}) {
      result.warnings.insert(result.warnings.begin(), folder->warnings.begin(),
                             folder->warnings.end());
    }
    console.warn_of_each(result.warnings);
    console.print(json_ ? comparison_json(result.pairs, result.warnings)
                        : comparison_text(result.pairs));

    if (result.diverged) return exit_code::gate_failed;
    if (options_.strict && !result.all_judged) {
      console.note("flatring: --strict: some tensors could not be judged");
      return exit_code::gate_failed;
    }
    const exit_code outcome = options_.outcome_for(recorded.traces);
    return outcome != exit_code::done ? outcome : options_.outcome_for(known.traces);
  }

 private:
  void check_usage() const {
    if (reference_.path == "-" && candidate_.path == "-") {
      throw error("standard input can be read only once; save it to a file");
    }
    const auto check = [](const char* option, std::optional<double> value, double least,
                          double most) {
      if (value && !(*value >= least && *value <= most)) {
        throw error("{} {}: give a number from {} to {}", option, *value, least, most);
      }
    };
    check("--atol", limits_.absolute, 0, HUGE_VAL);
    check("--rtol", limits_.relative, 0, HUGE_VAL);
    check("--max-mse", limits_.max_mse, 0, HUGE_VAL);
    check("--min-snr", limits_.min_snr, -HUGE_VAL, HUGE_VAL);
    check("--min-cosine", limits_.min_cosine, -1, 1);
  }

  compared_side reference_;
  compared_side candidate_;
  load_options reference_options_;
  capture_options options_;
  tolerances limits_;
  bool json_ = false;
};

}  // namespace

command compare_command() {
  return make_command<compare_call>("compare", "Tensor differences, and the first that diverges");
}

}  // namespace flatring::host
