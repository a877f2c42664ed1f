// SPDX-License-Identifier: MIT
//
// Two build switches plant faults for `flatring compare` and `flatring diff` to find:
//   SPOTTER_TRUNCATING_LAYER=N   layer N's kernel truncates where it should round
//   SPOTTER_SLOW_LAYER=N         pointwise layer N falls back to the general convolution
#include "backend.hpp"

#include "tracing.hpp"

#ifndef SPOTTER_TRUNCATING_LAYER
#define SPOTTER_TRUNCATING_LAYER layer_count
#endif
#ifndef SPOTTER_SLOW_LAYER
#define SPOTTER_SLOW_LAYER layer_count
#endif

namespace spotter {
namespace {

// A bump allocator that logs what it hands out.
template <size_t Bytes>
class arena {
 public:
  void open(flatring::event_name name) { id_ = trace.add_allocator(name); }

  template <class Element>
  Element* take(size_t count) {
    const size_t size = count * sizeof(Element);
    if (size % alignof(int32_t) != 0 || size > Bytes - used_) __builtin_trap();
    if (trace.enabled(timing)) trace.log_allocation(id_, size);
    used_ += size;
    return reinterpret_cast<Element*>(memory_ + used_ - size);
  }

 private:
  alignas(int32_t) uint8_t memory_[Bytes] = {};
  size_t used_ = 0;
  flatring::allocator id_;
};

arena<size_t{24} * 1024> parameter_arena;
arena<2 * hidden.bytes()> activation_arena;

kernel_arguments arguments[layer_count];
int8_t* buffers[2];  // each layer reads one and writes the other

void seed_parameters(const layer& step, seeded_numbers& numbers, kernel_arguments& prepared) {
  const auto weight_count = static_cast<size_t>(step.weight_count);
  auto* const weights = parameter_arena.take<int8_t>(weight_count);
  for (size_t index = 0; index < weight_count; ++index) weights[index] = numbers.next();
  prepared.weights = weights;

  const auto channels = static_cast<size_t>(step.output.channels);
  auto* const bias = parameter_arena.take<int32_t>(channels);
  for (size_t index = 0; index < channels; ++index) bias[index] = 16 * numbers.next();
  prepared.bias = bias;
}

}  // namespace

void load_network() {
  parameter_arena.open("parameters");
  activation_arena.open("activations");
  FLATRING_SPAN_IN(trace, timing, "load_network");
  for (auto& buffer : buffers) buffer = activation_arena.take<int8_t>(hidden.bytes());

  seeded_numbers numbers(2024);
  for (size_t index = 0; index < layer_count; ++index) {
    const layer& step = layers[index];
    kernel_arguments& prepared = arguments[index];
    prepared.input = index == 0 ? features : layers[index - 1].output;
    prepared.output = step.output;
    prepared.filter = step.filter;
    prepared.multiplier = step.multiplier;
    prepared.rounding = index == SPOTTER_TRUNCATING_LAYER ? 0 : 1 << (multiplier_bits - 1);
    if (step.weight_count != 0) seed_parameters(step, numbers, prepared);
  }
}

const int8_t* run_network(const int8_t* input, int32_t instruction) {
  for (size_t index = 0; index < layer_count; ++index) {
    const layer& step = layers[index];
    const kernel run = index == SPOTTER_SLOW_LAYER ? convolution : step.run;
    int8_t* const output = buffers[index % 2];

    const auto span = trace.begin_delegate(step.name, instruction);
    run(arguments[index], input, output);
    if (trace.enabled(timing)) trace.end_delegate(span);

    const activation shape = step.output;
    trace.log_tensor(flatring::origin(instruction).in(step.name),
                     flatring::tensor(output, {1, shape.height, shape.width, shape.channels})
                         .quantized(activation_scale, shape.zero_point));
    input = output;
  }
  return input;
}

}  // namespace spotter
