// SPDX-License-Identifier: MIT
//
// The adapter on the tflite-micro wheel's interpreter and kernels. The wheel's library needs
// Python's symbols, so this is a library too, and Python calls run(). Files are in the current
// folder.
#include <cstdio>
#include <cstdlib>
#include <flatring/adapters/tflite_micro.hpp>
#include <flatring/ports/host.hpp>
#include <string>

namespace tflite {
// A MicroOpResolver with every kernel.
struct PythonOpsResolver {
  PythonOpsResolver();
  void* state[4096];
};
}  // namespace tflite

namespace {

using namespace tflite::micro;  // NOLINT(google-build-using-namespace)

void require(bool condition, const char* what) {
  if (condition) return;
  std::fprintf(stderr, "expected %s\n", what);
  std::exit(1);
}

// Adds a custom operator that fails at its second call.
struct resolver final : MicroOpResolver {
  const TFLMRegistration* FindOp(tflite::BuiltinOperator code) const override {
    return builtins().FindOp(code);
  }
  const TFLMRegistration* FindOp(const char* /*name*/) const override { return &flaky; }
  TfLiteBridgeBuiltinParseFunction GetOpDataParser(tflite::BuiltinOperator code) const override {
    return builtins().GetOpDataParser(code);
  }

  const MicroOpResolver& builtins() const { return reinterpret_cast<const MicroOpResolver&>(all); }
  static TfLiteStatus invoke(TfLiteContext* /*context*/, TfLiteNode* /*node*/) {
    static int calls = 0;
    return ++calls == 2 ? kTfLiteError : kTfLiteOk;
  }

  tflite::PythonOpsResolver all;
  TFLMRegistration flaky = {{}, invoke, nullptr, tflite::BuiltinOperator_CUSTOM, "flaky"};
};

struct config : flatring::default_config {
  using port = flatring::ports::host;
  static constexpr size_t tensor_bytes = 4096;
};

flatring::storage<config> memory;
flatring::tracer<config> trace;
const resolver kernels;
alignas(16) uint8_t arena[65536];

const tflite::Model* load(const std::string& name) {
  alignas(16) static uint8_t files[2][32768];
  static int loaded = 0;
  std::FILE* const file = std::fopen((name + ".tflite").c_str(), "rb");
  require(file != nullptr && std::fread(files[loaded], 1, sizeof files[0], file) != 0, "a model");
  std::fclose(file);
  return tflite::GetModel(files[loaded++]);
}

void save() {
  trace.freeze();
  std::FILE* const file = std::fopen("trace.ram", "wb");
  require(file != nullptr && std::fwrite(&memory, sizeof memory, 1, file) == 1, "a capture");
  std::fclose(file);
}

// Through the base class, as the runtime's examples do.
void invoke(MicroInterpreter& interpreter) { require(interpreter.Invoke() == kTfLiteOk, "a run"); }

void trace_once(const char* name, size_t bytes, bool outputs) {
  flatring::tflite_micro_interpreter interpreter(trace, name, load(name), kernels, arena, bytes);
  interpreter.log_outputs(outputs);
  invoke(interpreter);
}

// They share an arena, and are loaded before the tracer is attached for the last time.
void two_models(int rounds) {
  flatring::tflite_micro_arena shared(arena, sizeof arena);
  flatring::tflite_micro_interpreter first(trace, "layers", load("layers"), kernels, shared);
  flatring::tflite_micro_interpreter second(trace, "loop", load("loop"), kernels, shared);
  require(first.AllocateTensors() == kTfLiteOk && second.AllocateTensors() == kTfLiteOk, "room");
  trace.attach(memory, 1'000'000'000);
  trace.intern("takes the place of earlier names");
  for (int round = 0; round != rounds; ++round) {
    invoke(second);
    invoke(first);
  }
}

void failing(const char* name) {
  flatring::tflite_micro_interpreter interpreter(trace, name, load(name), kernels, arena, 60000);
  invoke(interpreter);
  require(interpreter.Invoke() == kTfLiteError, "the kernel's failure");
  invoke(interpreter);
}

}  // namespace

// Returns 0, or 3 where the untraced model does not fit an arena of `number` bytes.
extern "C" int run(const char* what, const char* model, int number) {
  const std::string situation = what;
  const auto bytes = static_cast<size_t>(number);
  if (situation == "untraced") {
    MicroInterpreter plain(load(model), kernels, MicroAllocator::Create(arena, bytes));
    return plain.AllocateTensors() == kTfLiteOk && plain.Invoke() == kTfLiteOk ? 0 : 3;
  }
  trace.attach(memory, 1'000'000'000);
  if (situation == "once" || situation == "outputs") trace_once(model, bytes, situation != "once");
  if (situation == "two") two_models(number);
  if (situation == "failing") failing(model);
  if (situation == "crowded") {
    flatring::tflite_micro_interpreter<config, 1> one(trace, model, load(model), kernels, arena,
                                                      bytes);
    invoke(one);
  }
  save();
  return 0;
}
