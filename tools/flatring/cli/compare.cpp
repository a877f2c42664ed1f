// SPDX-License-Identifier: MIT
//
// flatring compare: loads both sides, chooses the runs, and turns the verdicts into an exit code.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>

#include "cli/command.hpp"
#include "formats/load.hpp"
#include "formats/npy/read_folder.hpp"
#include "platform/terminal.hpp"
#include "reports/compare/output.hpp"
#include "reports/compare/pairs.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

// A capture or a folder of arrays.
struct tensor_source {
  std::string path;
  std::optional<uint64_t> run;
  load_options options;
  std::vector<trace> traces;
  npy_folder folder;
  std::vector<logged_tensor> tensors;

  void load(std::string_view pick_option) {
    std::error_code absent;
    if (std::filesystem::is_directory(path, absent)) {
      read_npy_folder(path, folder);
      tensors = folder.tensors;
    } else {
      traces = load_captures({path}, options);
      warn_about_health(traces);
    }
    for (const trace& source : traces) {
      std::vector<logged_tensor> found = list_tensors(source);
      if (found.empty()) continue;
      if (!tensors.empty()) {
        throw error("{}: several of its traces hold tensors; choose one with {} N", path,
                    pick_option);
      }
      tensors = std::move(found);
    }
    if (tensors.empty()) throw error("{}: it holds no tensors; log them with log_tensor()", path);
  }

  std::set<uint64_t> runs() const {
    std::set<uint64_t> numbers;
    for (const logged_tensor& item : tensors) numbers.insert(item.site.run);
    return numbers;
  }

  uint64_t first_whole_run() const {
    const auto whole = std::ranges::find(tensors, false, &logged_tensor::partial_run);
    return (whole != tensors.end() ? *whole : tensors.front()).site.run;
  }

  void keep_only(uint64_t kept, uint64_t renumbered) {
    const std::set<uint64_t> all = runs();
    if (!all.contains(kept)) {
      throw error("{}: run {} holds no tensors; choose one from {} to {}", path, kept, *all.begin(),
                  *all.rbegin());
    }
    std::erase_if(tensors, [&](const logged_tensor& item) { return item.site.run != kept; });
    for (logged_tensor& item : tensors) item.site.run = renumbered;
  }
};

class compare_command : public command {
 public:
  void declare(parameter_list& parameters) override {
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
        {"--reference-tensors", &reference_.options.tensors, "As --tensors, for REFERENCE"},
        {"--reference-pick", &reference_.options.pick, "As --pick, for REFERENCE"},
        {"--json", &json_, "Print one JSON object"},
    };
    candidate_.options.declare(parameters);
  }

  exit_code run() override {
    check_usage();
    reference_.load("--reference-pick");
    candidate_.load("--pick");
    for (const tensor_source* side : {&reference_, &candidate_}) {
      for (const std::string& sentence : side->folder.warnings) warnings_.push_back(sentence);
    }
    choose_runs();
    const std::vector<tensor_pair> pairs =
        pair_tensors(reference_.tensors, candidate_.tensors, limits_);
    refuse_empty_comparison(pairs);
    explain_unjudged(pairs);
    for (const std::string& sentence : warnings_) warn(sentence);
    fmt::print("{}", json_ ? comparison_json(pairs, warnings_) : comparison_text(pairs));

    if (std::ranges::count(pairs, verdict::diverged, &tensor_pair::outcome) != 0)
      return exit_code::gate_failed;
    if (candidate_.options.strict &&
        (runs_left_out_ || !std::ranges::all_of(pairs, &tensor_pair::is_judged))) {
      note("flatring: --strict: some tensors could not be judged");
      return exit_code::gate_failed;
    }
    const exit_code outcome = strict_outcome(candidate_.traces, candidate_.options);
    return outcome != exit_code::done ? outcome
                                      : strict_outcome(reference_.traces, candidate_.options);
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

  // Runs pair by number. A side with a single run may stand for any.
  void choose_runs() {
    const std::set<uint64_t> known = reference_.runs();
    const std::set<uint64_t> recorded = candidate_.runs();
    const auto in_both = [&](uint64_t run) {
      return known.contains(run) && recorded.contains(run);
    };
    if (!reference_.run && !candidate_.run && std::ranges::any_of(recorded, in_both)) {
      for (tensor_source* side : {&reference_, &candidate_}) {
        const size_t dropped = std::erase_if(
            side->tensors, [&](const logged_tensor& item) { return !in_both(item.site.run); });
        if (dropped == 0) continue;
        runs_left_out_ = true;
        warnings_.push_back(fmt::format("{}: left out {} of runs that the other side lacks.",
                                        side->path, counted(dropped, "tensor")));
      }
      return;
    }
    const bool chosen = reference_.run || candidate_.run;
    if (!chosen && known.size() > 1 && recorded.size() > 1) {
      throw error("{} and {} have no run in common; choose with --reference-run N and --run N",
                  reference_.path, candidate_.path);
    }
    const auto partner = [](const tensor_source& own, const tensor_source& other) {
      if (own.run) return *own.run;
      return other.run && own.runs().contains(*other.run) ? *other.run : own.first_whole_run();
    };
    const uint64_t reference_run = partner(reference_, candidate_);
    const uint64_t run = partner(candidate_, reference_);
    reference_.keep_only(reference_run, run);
    candidate_.keep_only(run, run);
    if (reference_run != run && !(reference_.run && candidate_.run)) {
      warnings_.push_back(fmt::format(
          "Comparing run {} with the reference's run {}; --run and --reference-run choose others.",
          run, reference_run));
    }
  }

  // A gate must not pass for want of anything to check.
  void refuse_empty_comparison(const std::vector<tensor_pair>& pairs) const {
    const auto has_figures = [](const tensor_pair& pair) {
      const bool empty = pair.either().content->data.empty() && !pair.either().content->digest;
      return pair.outcome() == verdict::diverged ||
             (!empty && (pair.difference.metrics || pair.difference.error_at_least));
    };
    if (std::ranges::any_of(pairs, has_figures) ||
        std::ranges::all_of(pairs, &tensor_pair::is_judged))
      return;
    const auto missing = std::ranges::find(pairs, verdict::no_data, &tensor_pair::outcome);
    if (missing != pairs.end()) {
      throw error(
          "{}: no tensor can be compared with {}; at {}, {}; raise tensor_bytes, set "
          "tensor_digests, or give --tensors",
          candidate_.path, reference_.path, describe_site(missing->either()),
          missing->difference.reason);
    }
    throw error(
        "{}: no tensor pairs with one of {}; it starts with \"{}\" and the reference with \"{}\"; "
        "log or name both with the same ids",
        candidate_.path, reference_.path, describe_site(candidate_.tensors.front()),
        describe_site(reference_.tensors.front()));
  }

  void explain_unjudged(const std::vector<tensor_pair>& pairs) {
    constexpr std::pair<verdict, const char*> phrases[] = {
        {verdict::ambiguous, "with an ambiguous match"},
        {verdict::unpaired, "with no counterpart"},
        {verdict::no_data, "with nothing to compare"},
        {verdict::plausible, "checked only by range and mean"}};
    for (const auto& [outcome, phrase] : phrases) {
      const auto first = std::ranges::find(pairs, outcome, &tensor_pair::outcome);
      if (first == pairs.end()) continue;
      warnings_.push_back(fmt::format(
          "{} {}. The first is at {} of run {}: {}.",
          counted(std::ranges::count(pairs, outcome, &tensor_pair::outcome), "tensor"), phrase,
          describe_site(first->either()), first->either().site.run, first->difference.reason));
    }
  }

  tensor_source reference_;
  tensor_source candidate_;
  tolerances limits_;
  bool json_ = false;
  bool runs_left_out_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace

std::unique_ptr<command> make_compare_command() { return std::make_unique<compare_command>(); }

}  // namespace flatring::host
