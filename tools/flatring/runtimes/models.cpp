// SPDX-License-Identifier: MIT
#include "runtimes/models.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "runtimes/run_kinds.hpp"
#include "runtimes/tflite/tflite.hpp"

namespace flatring::host {
namespace {

// What the models made of the runs of one name.
struct kind_outcome {
  instruction_labels labels;
  const model_file* labelled_by = nullptr;
  bool ambiguous = false;
  bool refused = false;  // by some model, so they are runs of a model
};

class trace_labeller {
 public:
  explicit trace_labeller(trace& target)
      : target_(target), kinds_(target), outcomes_(kinds_.names.size()) {}

  // True if the model fits some runs. Otherwise `objection` may say why not.
  bool apply(const model_file& model, std::optional<std::string>& objection) {
    bool fits = false;
    for (uint32_t kind = 0; kind < outcomes_.size(); ++kind) {
      if (!model.run_name.empty() && model.run_name != kinds_.names[kind]) continue;
      std::vector<bool> chosen;
      for (const uint32_t own : kinds_.of_run) chosen.push_back(own == kind);
      try {
        model_match found = model.match(target_, chosen);
        if (found.labels.empty() && found.warnings.empty()) continue;
        fits = true;
        for (std::string& sentence : found.warnings) warn(std::move(sentence));
        take(outcomes_[kind], model, std::move(found.labels));
      } catch (const model_mismatch& reason) {
        outcomes_[kind].refused = true;
        if (!objection) objection = reason.what();
      }
    }
    return fits;
  }

  void finish() {
    const auto of_a_model = [](const kind_outcome& outcome) {
      return outcome.refused || !outcome.labels.empty();
    };
    const bool several = std::ranges::count_if(outcomes_, of_a_model) > 1;
    for (size_t kind = 0; kind < outcomes_.size(); ++kind) {
      kind_outcome& outcome = outcomes_[kind];
      const std::string& name = kinds_.names[kind];
      if (outcome.ambiguous) {
        outcome.labels.clear();
        warn(fmt::format(
            "Several models fit the runs named '{0}', so none labels them; give --model {0}=FILE.",
            name));
      } else if (outcome.refused && outcome.labels.empty()) {
        warn(fmt::format("No model that was given fits the runs named '{}'; add its --model.",
                         name));
      }
      if (!several && !outcome.labels.empty()) target_.instructions = outcome.labels;
    }
    if (!several) return;
    for (size_t index = 0; index < target_.runs.size(); ++index) {
      target_.run_instructions.try_emplace(target_.runs[index].name,
                                           outcomes_[kinds_.of_run[index]].labels);
    }
  }

 private:
  void warn(std::string sentence) { target_.health.warnings.push_back(std::move(sentence)); }

  // A model that was given for these runs by name goes before one that merely fits.
  static void take(kind_outcome& outcome, const model_file& model, instruction_labels labels) {
    if (model.adds_origins) {
      for (auto& [place, label] : labels) {
        instruction_label& kept = outcome.labels[place];
        kept.origins = std::move(label.origins);
        kept.delegated = std::move(label.delegated);
        if (kept.backend.empty()) kept.backend = label.backend;
      }
      return;
    }
    const model_file* rival = outcome.labelled_by;
    if (rival != nullptr && !rival->run_name.empty() && model.run_name.empty()) return;
    outcome.ambiguous = rival != nullptr && rival->path != model.path &&
                        rival->run_name.empty() == model.run_name.empty();
    outcome.labelled_by = &model;
    outcome.labels = std::move(labels);
  }

  trace& target_;
  run_kinds kinds_;
  std::vector<kind_outcome> outcomes_;
};

}  // namespace

model_file open_model(const std::string& path, byte_view bytes) {
  const std::string_view identifier = bytes.size() < 8 ? "" : as_text(bytes.subspan(4, 4));
  if (identifier == "TFL3") return open_tflite(path, bytes);
  if (identifier.starts_with("ET") || identifier.starts_with("BP")) return open_pte(path, bytes);
  throw error("this is neither a .tflite nor a .pte file; {}",
              as_text(bytes).starts_with("PK") ? "give an ETRecord with --etrecord"
                                               : "give the model that the firmware was built with");
}

void label_traces(std::span<trace> traces, const std::vector<model_file>& models) {
  if (models.empty()) return;
  std::vector<trace_labeller> labellers(traces.begin(), traces.end());
  for (const model_file& model : models) {
    about_file(model.path, [&] {
      // A DSP's capture beside the CPU's has no instructions, and needs none.
      std::optional<std::string> objection;
      bool fits = false;
      for (trace_labeller& labeller : labellers) fits |= labeller.apply(model, objection);
      if (fits) return;
      if (objection) throw error("{}", *objection);
      throw error("{}{} {}", traces.front().source,
                  model.run_name.empty() ? "" : ", in runs named '" + model.run_name + "',",
                  model.no_spans);
    });
  }
  for (trace_labeller& labeller : labellers) labeller.finish();
}

}  // namespace flatring::host
