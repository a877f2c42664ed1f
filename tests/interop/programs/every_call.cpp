// SPDX-License-Identifier: MIT
//
// Gives ETDumpGen and the adapter the calls that the test models never make. Writes the same files
// as run_model.
#include <executorch/extension/tensor/tensor.h>

#include <cstring>
#include <string>

#include "compared.hpp"

namespace {

using executorch::aten::ScalarType;
using executorch::aten::Tensor;
using executorch::extension::from_blob;

struct odd_numbers final : et::EventTracerFilterBase {
  et::Result<bool> filter(const char* name, et::DelegateDebugIntId number) override {
    if (name != nullptr) return et::Error::NotSupported;
    return number % 2 != 0;
  }
};

void log_memory(tee& both) {
  both.create_event_block("memory");
  const et::AllocatorID planned = both.track_allocator("planned");
  const et::AllocatorID scratch = both.track_allocator("scratch");
  both.track_allocation(scratch, 48);
  both.track_allocation(planned, size_t{5} << 30);
}

void log_spans(tee& both) {
  both.create_event_block("empty");
  both.create_event_block("spans");
  both.set_chain_debug_handle(2, 7);
  const auto outer = both.start_profiling("from the context", -1, 0);
  const auto overlapping = both.start_profiling("given", 5, 9);
  both.set_chain_debug_handle(3, 8);
  both.end_profiling(outer);
  platform::ticks += uint64_t{1} << 33;
  both.end_profiling(overlapping);
  both.end_profiling(both.start_profiling(nullptr, -1, 0));

  char temporary[16];
  for (const char* name : {"first", "second", "first", "firs", "first and more"}) {
    std::strcpy(temporary, name);
    const auto span = both.start_profiling(temporary, -1, 0);
    const auto named = both.start_profiling_delegate(temporary, -1);
    std::strcpy(temporary, "overwritten");
    both.end_profiling_delegate(named, nullptr, 0);
    both.end_profiling(span);
  }
  for (const int32_t number : {0, 41, INT32_MAX, -2}) {
    const auto numbered = both.start_profiling_delegate(nullptr, number);
    both.set_chain_debug_handle(1, number & 255);
    both.end_profiling_delegate(numbered, "\0\1\2", number % 2 != 0 ? 3 : 0);
  }
  both.log_profiling_delegate("from zero", -1, 0, 77, nullptr, 0);
  both.log_profiling_delegate(nullptr, 6, 500, uint64_t{1} << 40, "counters", 8);
}

void log_values(tee& both) {
  both.create_event_block("values");
  both.set_chain_debug_handle(0, 4);
  alignas(8) uint8_t bytes[192];
  for (size_t index = 0; index != sizeof bytes; ++index) bytes[index] = index % 2;
  const auto log = [&](const et::EValue& value, bool output = false) {
    const auto type =
        output ? et::LoggedEValueType::kProgramOutput : et::LoggedEValueType::kIntermediateOutput;
    platform::require(both.log_evalue(value, type).ok(), "logging a value");
  };

  for (const ScalarType type :
       {ScalarType::Byte, ScalarType::Char, ScalarType::Short, ScalarType::Int, ScalarType::Long,
        ScalarType::Float, ScalarType::Double, ScalarType::Bool, ScalarType::UInt16}) {
    log(*from_blob(bytes, {2, 3}, type));
  }
  const auto channels_last = from_blob(bytes, {1, 3, 2, 2}, {12, 1, 6, 3}, ScalarType::Int);
  const auto single = from_blob(bytes + 8, {}, ScalarType::Short);
  const auto empty = from_blob(bytes, {3, 0}, ScalarType::Float);
  log(*channels_last);
  log(*single, true);
  log(*empty);
  log(int64_t{-5'000'000'000});
  log(2.5, true);
  log(true);

  et::EValue members[] = {*single, *empty, *channels_last};
  et::EValue* pointers[] = {&members[0], &members[1], &members[2]};
  Tensor tensors[] = {*single, *empty, *channels_last};
  et::BoxedEvalueList<Tensor> list(pointers, tensors, 3);
  log(et::EValue(&list));

  const auto from_delegate = [&](const char* name, int32_t number) {
    static_cast<void>(both.log_intermediate_output_delegate(name, number, *single));
    static_cast<void>(both.log_intermediate_output_delegate(name, number, {tensors, 2}));
    static_cast<void>(both.log_intermediate_output_delegate(name, number, 7));
    static_cast<void>(both.log_intermediate_output_delegate(name, number, false));
    static_cast<void>(both.log_intermediate_output_delegate(name, number, 0.25));
  };
  from_delegate("by name", -1);
  from_delegate(nullptr, 1);
  from_delegate("both", 2);
  from_delegate(nullptr, -1);
  odd_numbers filter;
  both.set_delegation_intermediate_output_filter(&filter);
  from_delegate(nullptr, 3);
  from_delegate(nullptr, 4);
  from_delegate("the filter fails", -1);
  both.set_delegation_intermediate_output_filter(nullptr);
}

}  // namespace

int main() {
  platform::start();
  compared<flatring::executorch_config> tracers;
  log_memory(tracers.both);
  log_spans(tracers.both);
  tracers.both.set_bundled_input_index(3);
  log_values(tracers.both);
  tracers.save();
}
