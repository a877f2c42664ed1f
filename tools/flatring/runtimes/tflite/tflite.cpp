// SPDX-License-Identifier: MIT
#include "runtimes/tflite/tflite.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "model/elements.hpp"
#include "model/runs.hpp"
#include "runtimes/tflite/operators.hpp"
#include "runtimes/tflite/recorded_sizes.hpp"
#include "runtimes/tflite/tflite_model.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

class tflite_match {
 public:
  tflite_match(const tflite_model& model, const trace& source)
      : model_(model.subgraphs),
        elements_(model.elements),
        source_(source),
        is_operator_(source.strings.size()),
        names_were_cut_(source.health.counts[static_cast<size_t>(status::name_cut)] != 0) {
    std::set<std::string_view> own_names;
    for (const auto& graph : model_) {
      for (const instruction_label& label : graph) own_names.insert(label.operator_name);
    }
    for (string_id id = 1; id < is_operator_.size(); ++id) {
      const std::string& name = source.strings[id];
      const auto own = own_names.lower_bound(name);
      // Vela's operator is known too, so that its trace is refused for the model before Vela.
      is_operator_[id] =
          is_tflite_operator(name) || name == "ethos-u" ||
          (own != own_names.end() && (names_were_cut_ ? own->starts_with(name) : *own == name));
    }
  }

  model_match of(const std::vector<bool>& chosen) && {
    const std::vector<bool> complete = complete_runs(source_);
    const event* latest = nullptr;
    const event* furthest = nullptr;  // of the main subgraph
    bool any_ended = false;
    for (const event& item : source_.events) {
      if (item.run >= chosen.size() || item.in_interrupt()) continue;
      const bool is_span = item.kind == event_kind::span || item.kind == event_kind::open_span;
      // Another run has begun, or a span around the operators has ended.
      if (latest != nullptr && complete[latest->run]) {
        any_ended |=
            item.run != latest->run || (item.kind == event_kind::span && !is_operator_[item.name] &&
                                        item.start <= latest->start && item.task == latest->task);
      }
      if (!chosen[item.run] || !is_span || item.instruction < 0 || !is_operator_[item.name])
        continue;
      add_span(item);
      latest = &item;
      if (item.chain <= 0 && (furthest == nullptr || item.instruction > furthest->instruction)) {
        furthest = &item;
      }
    }
    any_ended |=
        latest != nullptr && complete[latest->run] && source_.format == trace_format::etdump;
    if (any_ended && furthest != nullptr &&
        std::cmp_less(furthest->instruction + 1, model_.front().size())) {
      refuse(*furthest,
             fmt::format("the last to run, but the model has {}", model_.front().size()));
    }
    for (const event& item : source_.events) {
      if (item.run >= chosen.size() || !chosen[item.run]) continue;
      if (item.kind == event_kind::value) check_tensors(item);
      if (const auto recorded = recorded_size(source_, item, model_elements)) {
        check_elements(item, recorded->size);
      }
    }
    return std::move(result_);
  }

 private:
  void add_span(const event& item) {
    const auto subgraph = static_cast<size_t>(std::max(item.chain, 0));
    if (subgraph >= model_.size()) refuse(item, "in a subgraph that the model lacks");
    const std::vector<instruction_label>& graph = model_[subgraph];
    if (std::cmp_greater_equal(item.instruction, graph.size())) {
      refuse(item, fmt::format("in the trace, but the model has only {}", graph.size()));
    }
    const instruction_label& label = graph[static_cast<size_t>(item.instruction)];
    const std::string& name = source_.strings[item.name];
    if (names_were_cut_ ? !label.operator_name.starts_with(name) : label.operator_name != name) {
      refuse(item, fmt::format("{} in the trace, but {} in the model", name, label.operator_name));
    }
    result_.labels.try_emplace({item.chain, item.instruction}, label);
  }

  void check_tensors(const event& item) const {
    const auto found = result_.labels.find({item.chain, item.instruction});
    const value_detail& value = source_.values[item.detail];
    if (found == result_.labels.end() || value.output || value.delegate.is_set()) return;
    for (const tensor& logged : value.tensors) {
      const auto fits = [&](const auto& sizes) { return product(sizes) == product(logged.sizes); };
      if (std::ranges::any_of(found->second.shapes, fits)) continue;
      refuse(item, fmt::format("one that logged a tensor of shape {}, but it has none of that size",
                               shape_text(logged.sizes)));
    }
  }

  void check_elements(const event& item, uint64_t recorded) const {
    if (recorded == elements_) return;
    refuse_run(item, fmt::format("the tensors have {} elements, but {} in the model",
                                 grouped(recorded), grouped(elements_)));
  }

  [[noreturn]] void refuse(const event& item, const std::string& what) const {
    const std::string subgraph = item.chain > 0 ? fmt::format(" of subgraph {}", item.chain) : "";
    refuse_run(item, fmt::format("operator {}{} is {}", item.instruction, subgraph, what));
  }

  [[noreturn]] void refuse_run(const event& item, const std::string& what) const {
    throw model_mismatch(
        "the model does not match {}: in run {}, {}; give --model the file that the firmware was "
        "built with",
        source_.source, source_.runs[item.run].number, what);
  }

  const std::vector<std::vector<instruction_label>>& model_;
  uint32_t elements_;
  const trace& source_;
  std::vector<bool> is_operator_;  // by string id
  bool names_were_cut_;
  model_match result_;
};

}  // namespace

model_file open_tflite(const std::string& path, byte_view bytes) {
  return {path, "",
          [model = read_tflite(bytes)](const trace& source, const std::vector<bool>& chosen) {
            return tflite_match(model, source).of(chosen);
          },
          "does not match the model: it has no span that is named as a TFLite operator and has its "
          "index; leave out --model, or record with the TFLite Micro adapter"};
}

}  // namespace flatring::host
