// SPDX-License-Identifier: MIT
//
// The spans of an inference, through the runtime's own hooks, for bench_adapter.py to count.
//
// Usage: span_cost etdumpgen|flatring|none system|counter RUNS [DUMP]
// `system` is the platform layer's own clock; `counter` is one as cheap as a timer register.
#include <executorch/devtools/etdump/etdump_flatcc.h>
#include <executorch/runtime/core/event_tracer_hooks.h>

#include <flatring/adapters/executorch.hpp>
#include <string>

#include "platform.hpp"

namespace {

namespace et = executorch::runtime;

constexpr const char* kernels[] = {
    "native_call_convolution.out",  "native_call_relu.out",
    "native_call_add.out",          "native_call_max_pool2d_with_indices.out",
    "native_call_permute_copy.out", "native_call_addmm.out",
    "native_call_mean.out",         "native_call__softmax.out"};
constexpr uint32_t operators = 50;

__attribute__((noinline)) void measured_inference(et::EventTracer* tracer) {
  using namespace et::internal;
  event_tracer_create_event_block(tracer, "Execute");
  for (uint32_t instruction = 0; instruction != operators; ++instruction) {
    const EventTracerProfileInstructionScope context(tracer, 0, instruction);
    const EventTracerProfileOpScope call(tracer, "OPERATOR_CALL");
    const EventTracerProfileOpScope kernel(tracer, kernels[instruction % std::size(kernels)]);
    __asm__ volatile("" : "+r"(tracer) : : "memory");  // the kernel
  }
}

template <class Tracer>
void run(Tracer& tracer, int runs, const char* path) {
  for (int index = 0; index != runs; ++index) measured_inference(&tracer);
  if (path == nullptr) return;
  const executorch::etdump::ETDumpResult dump = tracer.get_etdump_data();
  platform::save(path, dump.buf, dump.size);
}

// Each tracer's static mode.
alignas(64) uint8_t buffer[4 << 20];

}  // namespace

int main(int count, char** words) {
  platform::require(count == 4 || count == 5, "usage");
  if (std::string(words[2]) == "counter") {
    et::register_pal(et::PalImpl::create(
        nullptr, nullptr, [] { return ++platform::ticks; }, nullptr, nullptr, nullptr, nullptr,
        __FILE__));
  }
  et::runtime_init();

  const std::string which = words[1];
  const int runs = std::stoi(words[3]);
  const char* const path = count == 5 ? words[4] : nullptr;
  if (which == "etdumpgen") {
    executorch::etdump::ETDumpGen tracer({buffer, sizeof buffer});
    run(tracer, runs, path);
  } else if (which == "flatring") {
    flatring::executorch_tracer tracer;
    run(tracer, runs, path);
  } else {
    for (int index = 0; index != runs; ++index) measured_inference(nullptr);
  }
}
