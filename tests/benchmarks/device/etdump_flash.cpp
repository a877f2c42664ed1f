// SPDX-License-Identifier: MIT
//
// What a firmware links for spans, delegate spans, allocations and tensors, and to write them as
// an ETDump with its debug buffer. -DNO_ENCODER leaves the recording alone.
// -DOWN_KINDS names just those kinds in the config, and -DONLY_SPANS logs and names only spans.
#include "measure.hpp"

struct config : bench::config {
#ifdef ONLY_SPANS
  static constexpr uint32_t kinds = flatring::kinds::spans;
#else
  static constexpr size_t tensor_bytes = 8192;
#endif
#ifdef OWN_KINDS
  static constexpr uint32_t kinds =
      flatring::kinds::delegate_spans | flatring::kinds::allocations | flatring::kinds::tensors;
#endif
};

flatring::storage<config> memory;
flatring::tracer<config> trace;
volatile int32_t layer = 5;
volatile uint32_t size = 96;
int8_t elements[1024];

int main() {
  trace.attach(memory, board::clock_hz);
#ifdef ONLY_SPANS
  { FLATRING_SPAN(trace, "conv2d", layer); }
#else
  const flatring::allocator arena = trace.add_allocator(FLATRING_NAME("arena"));
  {
    FLATRING_SPAN(trace, "conv2d", layer);
    FLATRING_DELEGATE_SPAN(trace, 3, layer);
    trace.log_allocation(arena, size);
    trace.log_tensor(layer, flatring::tensor(elements, {1, 4, 4, 64}));
  }
#endif
  const board::file dump("flash.etdp");
  const board::file tensors("flash.bin");
  dump(nullptr, 0);  // the driver is the firmware's, so the untraced program has it too
#ifdef NO_ENCODER
  return 0;
#elif defined(ONLY_SPANS)
  return flatring::write_etdump(trace, dump).ok() ? 0 : 1;
#else
  return flatring::write_etdump(trace, dump, tensors).ok() ? 0 : 1;
#endif
}
