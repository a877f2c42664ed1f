// SPDX-License-Identifier: MIT
//
// What each kind of event costs. Each leaves a RAM image.
#include "measure.hpp"

namespace {

struct config : bench::config {};

struct open_config : bench::config {
  static constexpr size_t max_open_spans = 8;
};

}  // namespace

flatring::storage<config> memory;
flatring::tracer<config> trace;
flatring::storage<open_config> open_memory;
flatring::tracer<open_config> open_trace;
flatring::allocator arena;
alignas(4) char long_name[] = "_native_call_quantized_conv2d.out";  // 32 letters after the first
alignas(4) char aligned_name[] = "native_call_quantized_conv2d.out";

__attribute__((noipa)) void traced_function(int32_t id) { FLATRING_SPAN(trace, "conv2d", id); }
__attribute__((noipa)) void traced_handler(int32_t /*id*/) {
  FLATRING_INTERRUPT(trace, "timer", 15);
}
__attribute__((noipa)) void empty_function(int32_t /*id*/) {}

template <class... Work>
void measure(const char* key, Work... work) {
  trace.attach(memory, board::clock_hz);
  arena = trace.add_allocator(FLATRING_NAME("arena"));
  bench::report_mean(key, work...);
  trace.freeze();
  bench::save(key, memory);
}

int main() {
  measure("span_insns", [](int32_t id) { FLATRING_SPAN(trace, "conv2d", id); });
  measure(
      "span_in_function_insns", [](int32_t id) { traced_function(id); },
      [](int32_t id) { empty_function(id); });
  measure("delegate_span_insns", [](int32_t id) { FLATRING_DELEGATE_SPAN(trace, id, 3); });
  measure("allocation_insns",
          [](int32_t size) { trace.log_allocation(arena, static_cast<size_t>(size)); });
  measure("copied_name_span_insns",
          [](int32_t id) { trace.end_span(trace.begin_span("conv2d", id)); });
  measure("long_name_span_insns",
          [](int32_t id) { trace.end_span(trace.begin_span(aligned_name, id)); });
  measure("unaligned_name_span_insns",
          [](int32_t id) { trace.end_span(trace.begin_span(long_name + 1, id)); });
  measure("interrupt_span_insns", [](int32_t) { FLATRING_INTERRUPT(trace, "timer", 15); });
  measure(
      "interrupt_in_function_insns", [](int32_t id) { traced_handler(id); },
      [](int32_t id) { empty_function(id); });

  open_trace.attach(open_memory, board::clock_hz);
  bench::report_mean("open_span_insns",
                     [](int32_t id) { FLATRING_SPAN(open_trace, "conv2d", id); });
  open_trace.freeze();
  bench::save("open_span_insns", open_memory);
  return 0;
}
