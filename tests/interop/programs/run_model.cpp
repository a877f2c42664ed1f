// SPDX-License-Identifier: MIT
//
// Runs a .pte in the real runtime, and gives ETDumpGen and the adapter the same calls.
//
// Usage: run_model MODEL METHOD RUNS none|outputs|intermediates|ring all|method
// Writes reference.etdp, flatring.etdp and exact.etdp, each with its .bin. With RUNS above 100,
// the adapter has a 4 KiB ring. With "ring", only the adapter traces, and overwrites old tensors.
#include <executorch/devtools/etdump/etdump_flatcc.h>
#include <executorch/extension/module/module.h>
#include <executorch/extension/tensor/tensor.h>

#include <string>
#include <vector>

#include "compared.hpp"

namespace {

struct small_ring : flatring::executorch_config {
  static constexpr size_t event_bytes = 4096;
};

struct tensor_ring : flatring::executorch_config {
  static constexpr size_t tensor_bytes = 8192;
  static constexpr size_t dump_factor = 0;
};

// Inputs differ from run to run, also in the sign of their sum.
executorch::extension::TensorPtr input_for(int run, const et::TensorInfo& shape) {
  std::vector<float> elements(shape.nbytes() / sizeof(float));
  for (size_t index = 0; index != elements.size(); ++index) {
    const auto size = static_cast<float>((index * 7 + run) % 11 + 1);
    elements[index] = size / (run % 2 == 0 ? 8.0F : -8.0F);
  }
  return executorch::extension::make_tensor_ptr({shape.sizes().begin(), shape.sizes().end()},
                                                std::move(elements));
}

void execute(const std::vector<std::string>& arguments, int runs, et::EventTracer& tracer) {
  const std::string& method = arguments[2];
  executorch::extension::Module module(arguments[1]);
  platform::require(module.load_method(method, nullptr, &tracer) == et::Error::Ok, "loading");
  const et::TensorInfo shape = *module.method_meta(method)->input_tensor_meta(0);
  for (int run = 0; run != runs; ++run) {
    platform::require(module.execute(method, input_for(run, shape)).ok(), "executing");
  }
}

void run_with_tensor_ring(const std::vector<std::string>& arguments, int runs) {
  static flatring::executorch_tracer<tensor_ring> tracer;
  tracer.set_event_tracer_debug_level(et::EventTracerDebugLogLevel::kIntermediateOutputs);
  execute(arguments, runs, tracer);
  std::vector<uint8_t> file;
  const auto sink = [&](const uint8_t* bytes, size_t size) {
    file.insert(file.end(), bytes, bytes + size);
  };
  platform::require(tracer.write_etdump(sink, sink).ok(), "the dump");
  platform::save("flatring.etdp", file.data(), file.size());
}

template <class Config>
void run_model(const std::vector<std::string>& arguments, int runs) {
  compared<Config> tracers;
  if (arguments[4] != "none") {
    tracers.both.set_event_tracer_debug_level(
        arguments[4] == "outputs" ? et::EventTracerDebugLogLevel::kProgramOutputs
                                  : et::EventTracerDebugLogLevel::kIntermediateOutputs);
  }
  if (arguments[5] == "method") {
    tracers.both.set_event_tracer_profiling_level(
        et::EventTracerProfilingLevel::kProfileMethodOnly);
  }
  execute(arguments, runs, tracers.both);
  tracers.save();
}

}  // namespace

int main(int count, char** words) {
  platform::require(count == 6, "usage");
  platform::start();
  const std::vector<std::string> arguments(words, words + count);
  const int runs = std::stoi(arguments[3]);
  if (arguments[4] == "ring") {
    run_with_tensor_ring(arguments, runs);
  } else if (runs > 100) {
    run_model<small_ring>(arguments, runs);
  } else {
    run_model<flatring::executorch_config>(arguments, runs);
  }
}
