// SPDX-License-Identifier: MIT
//
// What the TFLite Micro adapter adds to an operator and to an inference, on a stand-in's calls.
#include <flatring/adapters/tflite_micro.hpp>
#include <stand_in.hpp>

#include "measure.hpp"

namespace {

tflite::TfLiteStatus do_nothing(tflite::TfLiteContext*, tflite::TfLiteNode*) {
  return tflite::kTfLiteOk;
}

template <unsigned Types>
struct two_kernels final : tflite::MicroOpResolver {
  const tflite::TFLMRegistration* FindOp(tflite::BuiltinOperator code) const override {
    return &kernels[code - 3];
  }
  const tflite::TFLMRegistration* FindOp(const char*) const override { return nullptr; }
  tflite::TfLiteBridgeBuiltinParseFunction GetOpDataParser(tflite::BuiltinOperator) const override {
    return nullptr;
  }

  tflite::TFLMRegistration kernels[2] = {{{}, do_nothing, nullptr, 3, nullptr},
                                         {{}, do_nothing, nullptr, 4, nullptr}};
};

constexpr uint32_t inferences = 500;
alignas(16) uint8_t arena[1024];

uint32_t cost(tflite::MicroInterpreter& interpreter) {
  interpreter.AllocateTensors();
  return bench::instructions(inferences, [&](int32_t) { interpreter.Invoke(); });
}

}  // namespace

flatring::storage<bench::config> memory;
flatring::tracer<bench::config> trace;

uint32_t added_cost(uint32_t operators) {
  stand_in::model_file file;
  file.operators = operators;
  const two_kernels<16> resolver;
  const tflite::Model* const model = tflite::GetModel(&file);
  tflite::MicroInterpreter plain(model, resolver, nullptr);
  flatring::tflite_micro_interpreter traced(trace, "net", model, resolver, arena, sizeof arena);
  bench::report("tflite_ram_bytes", sizeof traced - sizeof plain);
  const uint32_t untraced = cost(plain);
  return cost(traced) - untraced;
}

int main() {
  trace.attach(memory, board::clock_hz);
  const uint32_t few = added_cost(10);
  const uint32_t many = added_cost(60);
  bench::report("tflite_operator_insns", many - few, 50 * inferences);
  bench::report("tflite_inference_insns", few - (many - few) / 5, inferences);
  trace.freeze();
  bench::save("tflite.ram", memory);
  return 0;
}
