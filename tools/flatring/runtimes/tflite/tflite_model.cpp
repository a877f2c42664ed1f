// SPDX-License-Identifier: MIT
#include "runtimes/tflite/tflite_model.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "runtimes/tflite/operators.hpp"
#include "runtimes/tflite/tflite_generated.h"
#include "support/arithmetic.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

// Tables may share one huge vector or string, so what is copied for each must be bounded.
constexpr size_t max_operators = 1 << 16;
constexpr size_t max_operands = 1 << 20;  // in the whole model
constexpr size_t max_rank = 16;
constexpr size_t max_name_bytes = 256;
constexpr uint64_t arena_alignment = 16;
constexpr int32_t custom_code = 32;

struct element_type {
  const char* name;
  uint64_t bits;
};

// By the file's numbers, which are not the runtime's.
constexpr std::array<element_type, 23> element_types = {{
    {"float32", 32}, {"float16", 16},      {"int32", 32},      {"uint8", 8},      {"int64", 64},
    {"string", 0},   {"bool", 8},          {"int16", 16},      {"complex64", 64}, {"int8", 8},
    {"float64", 64}, {"complex128", 128},  {"uint64", 64},     {"resource", 32},  {"variant", 0},
    {"uint32", 32},  {"uint16", 16},       {"int4", 4},        {"bfloat16", 16},  {"int2", 2},
    {"uint4", 4},    {"float8_e4m3fn", 8}, {"float8_e5m2", 8},
}};

[[noreturn]] void refuse_model(const char* cause) {
  throw error("the model is cut short or damaged ({}); convert or copy it again", cause);
}

template <class Table>
const Table& table_at(const flatbuffers::Vector<flatbuffers::Offset<Table>>* tables,
                      uint32_t index) {
  if (index >= flatbuffers::VectorLength(tables)) refuse_model("an operator refers to nothing");
  return *tables->Get(index);
}

std::span<const int32_t> list_of(const flatbuffers::Vector<int32_t>* numbers) {
  if (numbers == nullptr) return {};
  return {numbers->data(), numbers->size()};
}

std::string_view text_of(const flatbuffers::String* text) {
  if (text == nullptr) return {};
  return {text->c_str(), std::min<size_t>(text->size(), max_name_bytes)};
}

element_type type_of(const tflite::Tensor& tensor) {
  const auto number = static_cast<uint8_t>(tensor.element_type());
  return number < element_types.size() ? element_types.at(number) : element_type{"", 0};
}

std::vector<int64_t> sizes_of(const tflite::Tensor& tensor) {
  const std::span<const int32_t> sizes = list_of(tensor.sizes());
  if (sizes.size() > max_rank) refuse_model("a tensor has too many dimensions");
  return {sizes.begin(), sizes.end()};
}

class subgraph_reader {
 public:
  subgraph_reader(const tflite::Model& model, const tflite::Subgraph& graph, size_t& operands_left)
      : model_(model), graph_(graph), operands_left_(operands_left) {}

  std::vector<instruction_label> read() && {
    const uint32_t count = flatbuffers::VectorLength(graph_.operators());
    if (count == 0) return {};
    for (const int32_t index : operands(graph_.inputs())) lives_[index] = {0, 0};
    for (uint32_t position = 0; position < count; ++position) {
      add_operator(*graph_.operators()->Get(position), position);
    }
    for (const int32_t index : operands(graph_.outputs())) extend_life(index, count - 1);
    add_live_bytes();
    return std::move(labels_);
  }

 private:
  // The first and the last operator that need an activation.
  struct life {
    uint32_t first = 0;
    uint32_t last = 0;
  };

  std::span<const int32_t> operands(const flatbuffers::Vector<int32_t>* indices) {
    const std::span<const int32_t> list = list_of(indices);
    if (list.size() > operands_left_) {
      throw error("the model's operators have over {} operands, which is the limit", max_operands);
    }
    operands_left_ -= list.size();
    return list;
  }

  const tflite::Tensor& tensor_at(int32_t index) const {
    return table_at(graph_.tensors(), static_cast<uint32_t>(index));
  }

  void extend_life(int32_t index, uint32_t position) {
    const auto found = lives_.find(index);
    if (found != lives_.end()) found->second.last = position;
  }

  std::string name_of(const tflite::Operator& step) const {
    const tflite::Kind& kind = table_at(model_.kinds(), step.kind());
    const int32_t code = std::max<int32_t>(kind.short_code(), kind.code());
    const std::string_view name =
        code == custom_code ? text_of(kind.custom_name()) : tflite_operator_name(code);
    return name.empty() ? fmt::format("operator {}", code) : std::string(name);
  }

  void add_operator(const tflite::Operator& step, uint32_t position) {
    instruction_label& label = labels_.emplace_back();
    label.operator_name = name_of(step);
    std::vector<std::vector<int64_t>> inputs;
    for (const int32_t index : operands(step.inputs())) {
      inputs.emplace_back();
      if (index == -1) continue;
      inputs.back() = label.shapes.emplace_back(sizes_of(tensor_at(index)));
      extend_life(index, position);
    }
    const std::span<const int32_t> outputs = operands(step.outputs());
    for (const int32_t index : outputs) {
      label.shapes.push_back(sizes_of(tensor_at(index)));
      lives_.try_emplace(index, life{position, position});
    }
    std::vector<int64_t> result;
    if (!outputs.empty()) {
      // An operator has no name. Its result's lists the layers that were fused, the last one first.
      const tflite::Tensor& first = tensor_at(outputs.front());
      const std::string_view name = text_of(first.name());
      label.layer = name.substr(0, name.find(';'));
      label.dtype = type_of(first).name;
      result = sizes_of(first);
    }
    label.macs = tflite_macs(label.operator_name, inputs, result);
  }

  // Sums by differences, which may wrap on the way.
  void add_live_bytes() {
    constexpr uint64_t unit_bits = 8 * arena_alignment;
    std::vector<uint64_t> changes(labels_.size() + 1);
    for (const auto& [index, span] : lives_) {
      const tflite::Tensor& tensor = tensor_at(index);
      const model_count bits = times(product(sizes_of(tensor)), type_of(tensor).bits);
      if (!bits) return;
      const uint64_t bytes = (*bits + unit_bits - 1) / unit_bits * arena_alignment;
      changes[span.first] += bytes;
      changes[span.last + 1] -= bytes;
    }
    uint64_t live = 0;
    for (size_t position = 0; position < labels_.size(); ++position) {
      labels_[position].live_bytes = live += changes[position];
    }
  }

  const tflite::Model& model_;
  const tflite::Subgraph& graph_;
  size_t& operands_left_;
  std::map<int32_t, life> lives_;  // by tensor
  std::vector<instruction_label> labels_;
};

uint32_t elements_in(const tflite::Subgraph& graph) {
  uint32_t total = 0;
  for (uint32_t index = 0; index < flatbuffers::VectorLength(graph.tensors()); ++index) {
    uint32_t elements = 1;
    for (const int64_t size : sizes_of(*graph.tensors()->Get(index))) {
      elements *= static_cast<uint32_t>(size);
    }
    total += elements;
  }
  return total;
}

std::vector<int32_t> subgraphs_called_by(const tflite::Operator& step) {
  if (const auto* call = step.options_as_If()) return {call->then_branch(), call->else_branch()};
  if (const auto* call = step.options_as_While()) return {call->condition(), call->body()};
  if (const auto* call = step.options_as_CallOnce()) return {call->body()};
  return {};
}

// While a subgraph runs, the activations of the operator that called it exist too.
void add_callers_bytes(const tflite::Model& model, tflite_model& result) {
  std::map<size_t, uint64_t> outer_bytes = {{0, 0}};
  std::vector<size_t> reached = {0};
  for (size_t next = 0; next < reached.size(); ++next) {
    const size_t index = reached[next];
    const uint64_t outer = outer_bytes[index];
    const tflite::Subgraph& graph = *model.subgraphs()->Get(static_cast<uint32_t>(index));
    uint32_t position = 0;
    for (instruction_label& label : result.subgraphs[index]) {
      add_saturating(label.live_bytes, outer);
      for (const int32_t called : subgraphs_called_by(*graph.operators()->Get(position++))) {
        const auto number = static_cast<size_t>(called);
        if (number >= result.subgraphs.size()) refuse_model("an operator refers to nothing");
        const auto [entry, is_new] = outer_bytes.try_emplace(number);
        entry->second = std::max(entry->second, label.live_bytes);
        if (is_new) reached.push_back(number);
      }
    }
  }
}

}  // namespace

tflite_model read_tflite(byte_view file) {
  // Weights may follow the FlatBuffer, and take the file past the verifier's size limit.
  const size_t size = std::min<size_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  constexpr flatbuffers::uoffset_t max_depth = 8;
  constexpr flatbuffers::uoffset_t max_tables = 1 << 20;
  flatbuffers::Verifier verifier(file.data(), size, max_depth, max_tables);
  if (size < 8 || !tflite::VerifyModelBuffer(verifier)) {
    refuse_model("it fails the FlatBuffers verifier, or has over a million tables");
  }
  const tflite::Model& model = *tflite::GetModel(file.data());
  tflite_model result;
  size_t operators = 0;
  size_t operands_left = max_operands;
  for (uint32_t index = 0; index < flatbuffers::VectorLength(model.subgraphs()); ++index) {
    const tflite::Subgraph& graph = *model.subgraphs()->Get(index);
    operators += std::max<size_t>(flatbuffers::VectorLength(graph.operators()), 1);
    if (operators > max_operators) {
      throw error("the model has over {} operators, which is the limit", max_operators);
    }
    result.subgraphs.push_back(subgraph_reader(model, graph, operands_left).read());
  }
  if (result.subgraphs.empty()) refuse_model("it has no subgraph");
  add_callers_bytes(model, result);
  result.elements = elements_in(*model.subgraphs()->Get(0));
  return result;
}

}  // namespace flatring::host
