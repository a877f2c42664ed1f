// SPDX-License-Identifier: MIT
#include "runtimes/executorch/pte_program.hpp"

#include <algorithm>
#include <utility>

#include "runtimes/executorch/pte_generated.h"
#include "support/error.hpp"

namespace flatring::host {
namespace {

// Tables may share one huge vector or string, so what is copied for each must be bounded.
constexpr size_t max_arguments = 256;
constexpr size_t max_model_rank = 32;
constexpr size_t max_name_bytes = 256;

[[noreturn]] void refuse_damaged(const char* cause) {
  throw error("the model is cut short or damaged ({}); export or copy it again", cause);
}

template <class Table>
const Table* find_table(const flatbuffers::Vector<flatbuffers::Offset<Table>>* tables,
                        int32_t index) {
  const auto position = static_cast<uint32_t>(index);
  return tables != nullptr && position < tables->size() ? tables->Get(position) : nullptr;
}

template <class Table>
const Table& required(const Table* table) {
  if (table == nullptr) refuse_damaged("an instruction refers to nothing");
  return *table;
}

std::string copy_of(const flatbuffers::String* text) {
  if (text == nullptr) return {};
  return {text->c_str(), std::min<size_t>(text->size(), max_name_bytes)};
}

std::span<const int32_t> numbers_of(const flatbuffers::Vector<int32_t>* numbers) {
  if (numbers == nullptr) return {};
  return {numbers->data(), numbers->size()};
}

// The tensors that an argument stands for: itself, the members of its list, or none.
std::vector<const pte::Tensor*> tensors_of(const pte::Method& method, int32_t argument) {
  const pte::Value& value = required(find_table(method.values(), argument));
  if (const pte::Tensor* tensor = value.content_as_Tensor()) return {tensor};

  const pte::ValueList* list = value.content_as_Tensors();
  if (list == nullptr) list = value.content_as_OptionalTensors();
  if (list == nullptr) return {};

  const std::span<const int32_t> members = numbers_of(list->members());
  std::vector<const pte::Tensor*> tensors;
  for (const int32_t index : members.first(std::min(members.size(), max_arguments + 1))) {
    const pte::Value* member = find_table(method.values(), index);
    if (member != nullptr && member->content_as_Tensor() != nullptr) {
      tensors.push_back(member->content_as_Tensor());
    }
  }
  return tensors;
}

void add_shapes(pte_instruction& target, const pte::Method& method, const pte::Call& call) {
  const std::span<const int32_t> arguments = numbers_of(call.arguments());
  std::vector<const pte::Tensor*> tensors;
  bool has_flag = false;
  for (size_t position = 0; position < arguments.size(); ++position) {
    if (position == max_arguments || tensors.size() > max_arguments) {
      target.more_shapes = true;
      break;
    }
    const pte::Flag* flag =
        required(find_table(method.values(), arguments[position])).content_as_Flag();
    if (flag != nullptr && !std::exchange(has_flag, true)) target.first_flag = flag->value();
    // A kernel's last argument is its result, which repeats the `out` arguments before it.
    const bool result = target.action == pte_action::kernel && position + 1 == arguments.size();
    for (const pte::Tensor* tensor : tensors_of(method, arguments[position])) {
      if (!result || std::ranges::count(tensors, tensor) == 0) tensors.push_back(tensor);
    }
  }
  target.more_shapes = target.more_shapes || tensors.size() > max_arguments;

  for (const pte::Tensor* tensor : tensors) {
    const std::span<const int32_t> sizes = numbers_of(tensor->sizes());
    if (sizes.size() > max_model_rank) refuse_damaged("a tensor has too many dimensions");
    target.shapes.push_back(
        {{sizes.begin(), sizes.end()}, tensor->element_type(), tensor->dynamism() != 0});
  }
}

}  // namespace

std::string pte_method::name() const { return copy_of(table_->name()); }

size_t pte_method::instruction_count(int32_t chain) const {
  const pte::Chain* found = find_table(table_->chains(), chain);
  return found == nullptr ? 0 : flatbuffers::VectorLength(found->instructions());
}

std::optional<pte_instruction> pte_method::instruction(int32_t chain, int32_t index) const {
  if (index < 0 || static_cast<size_t>(index) >= instruction_count(chain)) return std::nullopt;
  const pte::Instruction& source =
      required(find_table(required(find_table(table_->chains(), chain)).instructions(), index));

  pte_instruction result;
  if (const pte::Call* kernel = source.action_as_Kernel()) {
    const pte::Operator& called = required(find_table(table_->operators(), kernel->target()));
    const std::string overload = copy_of(called.overload());
    result.action = pte_action::kernel;
    result.name = copy_of(called.name()) + (overload.empty() ? "" : ".") + overload;
    add_shapes(result, *table_, *kernel);
  } else if (const pte::Call* delegate = source.action_as_Delegate()) {
    result.action = pte_action::delegate;
    result.name = copy_of(required(find_table(table_->backends(), delegate->target())).name());
    add_shapes(result, *table_, *delegate);
  } else if (const pte::Jump* jump = source.action_as_Jump()) {
    result.action = pte_action::jump;
    result.destination = jump->destination();
  } else if (source.action_type() == pte::Action::Move) {
    result.action = pte_action::move;
  } else if (source.action_type() == pte::Action::Free) {
    result.action = pte_action::free;
  }
  return result;
}

std::vector<pte_method> read_pte_methods(byte_view file) {
  const std::string_view identifier = file.size() < 8 ? "" : as_text(file.subspan(4, 4));
  if (identifier.starts_with("BP")) {
    throw error("this is a bundled program (.bpte); give the .pte that it was made from");
  }
  if (identifier != pte::ProgramIdentifier()) {
    throw error("this is not an ExecuTorch program of format {}; give --model a .pte or a .tflite",
                pte::ProgramIdentifier());
  }

  // Weights follow the FlatBuffer, and may take the file past the verifier's size limit.
  const size_t size = std::min<size_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  constexpr flatbuffers::uoffset_t max_depth = 16;
  const auto max_tables = static_cast<flatbuffers::uoffset_t>(size);
  flatbuffers::Verifier verifier(file.data(), size, max_depth, max_tables);
  if (!pte::VerifyProgramBuffer(verifier)) refuse_damaged("it fails the FlatBuffers verifier");

  std::vector<pte_method> methods;
  if (const auto* tables = pte::GetProgram(file.data())->methods()) {
    for (const pte::Method* table : *tables) {
      const pte_method method(table);
      if (method.instruction_count(0) != 0) methods.push_back(method);
    }
  }
  return methods;
}

}  // namespace flatring::host
