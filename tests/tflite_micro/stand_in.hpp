// SPDX-License-Identifier: MIT
//
// Stands in for TFLite Micro on a Cortex-M, for which no package has it. It calls the kernels of
// one subgraph as the runtime does, and has no tensors. One file of a program includes it.
#pragma once

#include <tensorflow/lite/micro/micro_interpreter.h>

namespace stand_in {

// A FlatBuffer whose model has one subgraph, with a count of operators and nothing else.
struct model_file {
  uint32_t root = 16;
  uint16_t model_vtable[6] = {10, 8, 0, 0, 4, 0};
  int32_t model[2] = {12, 4};
  uint32_t subgraphs[2] = {1, 16};
  uint16_t subgraph_vtable[6] = {12, 8, 0, 0, 0, 4};
  int32_t subgraph[2] = {12, 4};
  uint32_t operators = 0;
};

inline tflite::NodeAndRegistration nodes[64];
inline tflite::MicroInterpreterGraph graph;

inline int operators_of(const tflite::Model* model) {
  return static_cast<int>(model->subgraphs()->Get(0)->operators()->size());
}

}  // namespace stand_in

// NOLINTBEGIN(misc-definitions-in-headers)
namespace tflite {

MicroInterpreter::MicroInterpreter(const Model* model, const MicroOpResolver& resolver,
                                   MicroAllocator*, MicroResourceVariables*,
                                   MicroProfilerInterface*)
    : stand_in_model(model), stand_in_resolver(&resolver) {}

// The operators are CONV_2D and DEPTHWISE_CONV_2D in turn.
TfLiteStatus MicroInterpreter::AllocateTensors() {
  for (int index = 0; index != stand_in::operators_of(stand_in_model); ++index) {
    stand_in::nodes[index].registration =
        stand_in_resolver->FindOp(static_cast<BuiltinOperator>(3 + index % 2));
  }
  return kTfLiteOk;
}

__attribute__((noinline)) TfLiteStatus MicroInterpreter::Invoke() {
  MicroInterpreterContext inner;
  TfLiteContext context = {&inner};
  const int count = stand_in::operators_of(stand_in_model);
  for (int& index = stand_in::graph.index = 0; index != count; ++index) {
    NodeAndRegistration& next = stand_in::nodes[index];
    if (next.registration->invoke(&context, &next.node) != kTfLiteOk) return kTfLiteError;
  }
  return kTfLiteOk;
}

MicroGraph& MicroInterpreterContext::graph() { return stand_in::graph; }
TfLiteEvalTensor* MicroInterpreterContext::GetEvalTensor(int) { return nullptr; }

MicroAllocator* MicroAllocator::Create(uint8_t*, size_t, MemoryPlannerType) { return nullptr; }
MicroAllocator* MicroAllocator::Create(SingleArenaBufferAllocator*, MicroMemoryPlanner*) {
  return nullptr;
}
GreedyMemoryPlanner::GreedyMemoryPlanner() : state{} {}
int GreedyMemoryPlanner::GetBufferCount() { return 0; }

using single = SingleArenaBufferAllocator;
single::SingleArenaBufferAllocator(uint8_t*, uint8_t*) : state{} {}
SingleArenaBufferAllocator::~SingleArenaBufferAllocator() = default;
uint8_t* single::AllocateTemp(size_t, size_t) { return nullptr; }
void single::DeallocateTemp(uint8_t*) {}
bool single::IsAllTempDeallocated() { return true; }
TfLiteStatus single::ResetTempAllocations() { return kTfLiteOk; }
uint8_t* single::AllocateResizableBuffer(size_t, size_t) { return nullptr; }
TfLiteStatus single::ResizeBuffer(uint8_t*, size_t, size_t) { return kTfLiteOk; }
TfLiteStatus single::DeallocateResizableBuffer(uint8_t*) { return kTfLiteOk; }
uint8_t* single::GetOverlayMemoryAddress() const { return nullptr; }
TfLiteStatus single::ReserveNonPersistentOverlayMemory(size_t, size_t) { return kTfLiteOk; }
size_t single::GetNonPersistentUsedBytes() const { return 0; }
size_t single::GetAvailableMemory(size_t) const { return 0; }
uint8_t* single::AllocatePersistentBuffer(size_t, size_t) { return nullptr; }
size_t single::GetPersistentUsedBytes() const { return 0; }

}  // namespace tflite
// NOLINTEND(misc-definitions-in-headers)
