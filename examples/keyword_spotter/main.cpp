// SPDX-License-Identifier: MIT
//
// Runs the keyword spotter under a timer interrupt, then encodes the trace on the device and
// writes trace.etdp and trace.bin.
#include <flatring/etdump.hpp>

#include "backend.hpp"
#include "tracing.hpp"

namespace spotter {
namespace {

flatring::storage<config> trace_memory;

// Stands in for a microphone's interrupt: 20 ms of audio at 16 kHz, and its peak level.
constexpr uint32_t audio_period_ns = 20'000'000;
seeded_numbers microphone(7);
volatile int8_t audio_peak;

void on_audio() {
  FLATRING_INTERRUPT(trace, "audio_interrupt", 15);
  trace.tick();
  int8_t peak = 0;
  for (int sample = 0; sample < 320; ++sample) {
    const int8_t level = microphone.next();
    if (level > peak) peak = level;
  }
  audio_peak = peak;
}

// Stands in for the spectrogram.
const int8_t* make_features(uint32_t seed, int32_t instruction) {
  FLATRING_SPAN_IN(trace, timing, "features", instruction);
  static int8_t input[features.bytes()];
  seeded_numbers numbers(seed);
  for (int8_t& value : input) value = numbers.next();
  return input;
}

const int8_t* call_delegate(const int8_t* input, int32_t instruction) {
  FLATRING_SPAN_IN(trace, timing, "DELEGATE_CALL", instruction);
  return run_network(input, instruction);
}

// Returns the class with the highest score.
uint32_t infer(uint32_t seed) {
  trace.begin_run("Execute");
  const int8_t* const output = call_delegate(make_features(seed, 0), 1);
  trace.log_tensor(flatring::origin().program_output(),
                   flatring::tensor(output, {1, scores.channels}));
  uint32_t best = 0;
  for (uint32_t index = 1; index < scores.bytes(); ++index) {
    if (output[index] > output[best]) best = index;
  }
  return best;
}

}  // namespace
}  // namespace spotter

int main() {
  using spotter::trace;
  trace.attach(spotter::trace_memory, board::clock_hz);
  trace.set_build_id(board::build_id().data, board::build_id().size);

  trace.begin_run("Load");
  spotter::load_network();

  if (trace.enabled(spotter::timing)) {
    board::start_timer(spotter::audio_period_ns, spotter::on_audio);
  }
  for (uint32_t run = 0; run < spotter::inferences; ++run) {
    const uint32_t keyword = spotter::infer(run + 1);
    board::print("class ");
    board::print_number(keyword);
    board::print("\n");
  }

  // The interrupt goes on logging meanwhile.
  const board::file dump("trace.etdp");
  const board::file tensors("trace.bin");
  return flatring::write_etdump(trace, dump, tensors).ok() ? 0 : 1;
}
