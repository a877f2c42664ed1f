// SPDX-License-Identifier: MIT
//
// The adapter as firmware. The wheel has no library for Cortex-M, so this stands in for the
// runtime: it makes the calls of a few inferences, on a platform layer like that of Arm's runners.
#include <flatring/adapters/executorch.hpp>

#include "board.hpp"

namespace {

// A 32-bit count of cycles that wraps soon after the start.
uint32_t counter_offset = 0;
uint32_t cycles() { return counter_offset + board::port::now(); }

uint8_t buffer[16 * 1024];
flatring::tracer<flatring::executorch_config>* running = nullptr;

void on_timer() { FLATRING_INTERRUPT(*running, "timer", 0); }

__attribute__((noinline)) void infer(executorch::runtime::EventTracer& tracer) {
  tracer.create_event_block("Execute");
  const auto method = tracer.start_profiling("Method::execute");
  for (uint32_t instruction = 0; instruction != 4; ++instruction) {
    tracer.set_chain_debug_handle(0, instruction);
    const auto call = tracer.start_profiling("DELEGATE_CALL");
    for (const uint32_t start = cycles(); cycles() - start < 500;) {
    }
    tracer.end_profiling(call);
  }
  tracer.set_chain_debug_handle(-1, 0);
  tracer.end_profiling(method);
}

}  // namespace

namespace executorch::runtime {
et_timestamp_t pal_current_ticks() { return cycles(); }
et_tick_ratio_t pal_ticks_to_ns_multiplier() { return {1, 1}; }
void runtime_abort() { board::exit(2); }
ssize_t etensor::TensorImpl::element_size() const { board::exit(3); }
}  // namespace executorch::runtime

// Named by the virtual destructors of ExecuTorch's interfaces, and never called.
void operator delete(void* /*object*/) noexcept { board::exit(4); }
void operator delete(void* /*object*/, size_t /*size*/) noexcept { board::exit(4); }

int main() {
  counter_offset = 0 - 7000 - board::port::now();
  flatring::executorch_tracer tracer(executorch::runtime::Span<uint8_t>{buffer});
  running = &tracer.trace();
  board::start_timer(100'000, on_timer);
  for (int run = 0; run != 3; ++run) infer(tracer);
  board::stop_timer();
  running = nullptr;
  const executorch::etdump::ETDumpResult dump = tracer.get_etdump_data();
  board::uart_write(dump.buf, dump.size);
  return 0;
}
