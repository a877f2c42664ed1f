// SPDX-License-Identifier: MIT
//
// The instructions, bytes and stack that it takes to turn a wrapped ring into an ETDump.
#include "measure.hpp"

namespace {

struct config : bench::config {
  static constexpr size_t tensor_bytes = 8192;
};

flatring::storage<config> memory;
flatring::tracer<config> trace;
uint32_t bytes_written;
int8_t elements[1024];

// What a sink does with the bytes is its own cost.
void count_bytes(const uint8_t* /*bytes*/, size_t size) { bytes_written += size; }

__attribute__((noinline)) void encode() {
  if (!flatring::write_etdump(trace, count_bytes, count_bytes).ok()) bytes_written = 0;
}

void save(const char* dump_name, const char* tensors_name) {
  const flatring::snapshot held(trace);
  flatring::etdump_writer writer(held);
  const board::file dump(dump_name);
  const board::file tensors(tensors_name);
  const bool saved = writer.write(dump).ok() && writer.write_tensors(tensors).ok();
  bench::report(saved ? "saved" : "failed", 1);
}

#define FOUR_SPANS(prefix)                               \
  { FLATRING_SPAN(trace, prefix "conv2d", index++); }    \
  { FLATRING_SPAN(trace, prefix "depthwise", index++); } \
  { FLATRING_SPAN(trace, prefix "relu", index++); }      \
  { FLATRING_SPAN(trace, prefix "average_pool", index++); }

void log_spans() {
  trace.begin_run(FLATRING_NAME("Execute"));
  for (int32_t index = 0; index != static_cast<int32_t>(bench::calls);) {
    FOUR_SPANS("first/")
    FOUR_SPANS("second/")
    FOUR_SPANS("third/")
    FOUR_SPANS("fourth/")
  }
}

// Takes every path of the writer, so that the deepest is among them.
void log_every_kind() {
  for (int32_t run = 0; run != 300; ++run) {
    trace.begin_run("Execute\xFF");
    trace.log_allocation(trace.add_allocator("arena"), 64);
    { FLATRING_INTERRUPT(trace, "timer", 1); }
    { FLATRING_DELEGATE_SPAN(trace, 7); }
    trace.end_delegate(trace.begin_delegate("fused"), {"metadata", 8});
    const flatring::argument arguments[] = {{"rows", 4}};
    trace.log_region("prepare", {"io", arguments, 1}, trace.now());
    trace.log_value(flatring::origin(1).in("named"), run);
    trace.log_tensor(2, flatring::tensor(elements, {4, 4}).strided({1, 4}));
    trace.log_tensor(3, flatring::tensor(elements, {1, 4, 4, 4}));
  }
  trace.begin_run("Outputs");
  trace.log_value(flatring::origin().program_output(), 1);
}

}  // namespace

int main() {
  trace.attach(memory, board::clock_hz);
  log_spans();
  save("spans.etdp", "spans.bin");
  bench::report("insns", bench::instructions(1, [](int32_t) { encode(); }));
  bench::report("bytes", bytes_written);

  log_spans();
  bench::report("span_stack", bench::stack_bytes([] { encode(); }));
  log_every_kind();
  save("mixed.etdp", "mixed.bin");
  bench::report("mixed_stack", bench::stack_bytes([] { encode(); }));
  return 0;
}
