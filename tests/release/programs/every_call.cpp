// SPDX-License-Identifier: MIT
//
// Every recording call of the release, with and without its optional arguments. Structs are filled
// by name and in order. The trace leaves as a RAM image, an ETDump and a stream.
#include <initializer_list>

#include "support.hpp"

namespace {

constexpr uint32_t kernels = 1, radio = 2, verbose = 4, npu = 1;

struct config : flatring::default_config {
  using port = manual_port;
  static constexpr size_t event_bytes = 8192;
  static constexpr size_t tensor_bytes = 256;
  static constexpr flatring::when_full overflow = flatring::when_full::overwrite_oldest;
  static constexpr size_t max_names = 64;
  static constexpr size_t max_name_length = 23;
  static constexpr size_t max_tensor_rank = 4;
  static constexpr size_t max_metadata_bytes = 8;
  static constexpr size_t max_record_bytes = 256;
  static constexpr bool tensor_digests = true;
  static constexpr size_t max_descriptions = 20;
  static constexpr size_t max_open_spans = 4;
  static constexpr size_t max_clock_changes = 2;
  static constexpr size_t max_sync_marks = 4;
  static constexpr bool triggers = true;
  static constexpr uint32_t categories = kernels | radio;
  static constexpr bool runtime_categories = true;
  static constexpr size_t etdump_name_slots = 32;
  static constexpr bool large_crc_table = true;
  static constexpr size_t stream_names = 128;
  static constexpr size_t stream_repeat_frames = 8;
};

flatring::storage<config> memory;
flatring::tracer<config> trace;

void describe_system() {
  trace.describe_node(7, "board");
  trace.describe_process(8, "firmware");
  trace.describe_task(5, "worker");
  trace.describe_agent(0, "core", flatring::agent_kind::cpu);
  trace.describe_agent(npu, "npu", flatring::agent_kind::npu, 500'000);
  trace.describe_agent(2, "dsp", flatring::agent_kind::dsp);
  trace.describe_agent(3, "gpu", flatring::agent_kind::gpu);
  trace.describe_queue(1, "default");
  trace.describe_queue(2, "commands", npu);
  trace.describe_stream(3, "inference");
  trace.describe_code_object(1, "library");
  trace.describe_code_object(4, "model", npu, 0x1000, 0x200);
  trace.describe_kernel("fft", 1);
  trace.describe_kernel("gemm", 4, 0x1040);
  trace.describe_counter("current", "mA");
  trace.describe_counter("stalls", "cycles", npu);
  trace.describe_track("power", 5);
}

void log_memory() {
  flatring::allocator arena = trace.add_allocator("arena");
  REQUIRE(arena.id == 1 && arena.outcome == flatring::status::ok);
  arena.agent = npu;
  trace.log_allocation(arena, 64);
  trace.log_allocation(arena, 128, 0x2000'0100);
  trace.log_allocation(arena, 256, 0x2000'0200, ticks += 10);
  trace.log_free(arena, 0x2000'0100);
  trace.log_free(arena, 0x2000'0200, ticks += 10);
}

void log_spans() {
  FLATRING_SPAN(trace, "outer");
  {
    FLATRING_SPAN(trace, "literal", 1);
    FLATRING_SPAN_IN(trace, kernels, "on", 2);
    FLATRING_SPAN_IN(trace, radio, "masked");
    FLATRING_SPAN_IN(trace, verbose, "compiled out");
    FLATRING_DELEGATE_SPAN(trace, 5, 3);
    FLATRING_DELEGATE_SPAN(trace, "named");
    ticks += 10;
    FLATRING_INTERRUPT(trace, "timer", 15);
    ticks += 10;
  }
  const flatring::event_name interned = trace.intern("interned");
  const flatring::tracer<config>::span first = trace.begin_span(interned);
  const auto second = trace.begin_span(FLATRING_NAME("by address"), 4);
  ticks += 10;
  REQUIRE(trace.end_span(first) == flatring::status::ok && interned.is_set());
  trace.end_span(second);
  trace.end_delegate(trace.begin_delegate(flatring::delegate_id(6)));
  trace.end_delegate(trace.begin_delegate("fused", 5), flatring::bytes_view{"\x00\xff", 2});
  trace.log_delegate(7, 5'000'000'000, 5'000'000'100);
  trace.log_delegate("backend", 10, 20, 6, {"\x01", 1}, 3);

  REQUIRE(trace.set_task(5) == 0);
  trace.set_chain(2);
  const uint64_t start = trace.now();
  ticks += 10;
  trace.log_span("given", start, trace.now());
  trace.log_span("given", start, flatring::current_time, 7, 1);
  trace.set_chain(0);
  REQUIRE(trace.set_task(flatring::interrupt_task(3)) == 5);
  trace.log_instant("in a handler");
  trace.set_task(0);
}

void log_values() {
  using flatring::origin;
  using flatring::tensor;
  static const int8_t bytes[400] = {1, 2, 3, 4, 5, 6};
  const float score = 0.5F;
  const uint16_t halves[] = {0x3F80, 0x4000};
  trace.log_value(1, -7);
  trace.log_value(1, uint64_t{1} << 40);
  trace.log_value(origin(2).result(1), 2.5);
  trace.log_value(origin(2).in(9), 1.5F);
  trace.log_value(origin().in("fused").program_output(), flatring::scalar(true));
  trace.log_tensor(3, tensor(bytes, {2, 3}).strided({1, 2}).quantized(0.5F, -1));
  trace.log_tensor(4, tensor(bytes, {3}).strided({2}));
  trace.log_tensor(5, tensor(bytes, {400}));
  trace.log_tensor(6, tensor(halves, flatring::dtype::bfloat16, {2}));

  const int32_t sizes[] = {2, 2};
  const int32_t strides[] = {1, 2};
  flatring::tensor_view view(bytes, flatring::dtype::qint8, 2, sizes, strides);
  view.quantized = true;
  view.scale = 0.25F;
  view.zero_point = 3;
  trace.log_tensor(7, view);
  flatring::tensor_view opaque(bytes, static_cast<flatring::dtype>(99), 1, sizes);
  opaque.element_bytes = 2;
  trace.log_tensor(8, opaque);
  const auto single = tensor(&score);
  const flatring::tensor_view list[] = {single, view};
  trace.log_tensor_list(9, list, 2);
}

void log_regions_and_counters() {
  const flatring::argument arguments[] = {{"rows", 4}, {"gain", 0.25}, {"mode", "fast"}};
  flatring::annotation notes;
  notes.category = "io";
  notes.arguments = flatring::argument_list(arguments, 2);
  notes.correlation = 77;
  notes.instruction = 10;
  trace.log_region("by name", notes, ticks - 5);
  trace.log_region("in order", {"io", arguments, 78, 11}, ticks - 4, ticks - 2);
  trace.log_instant("plain", 12);
  trace.log_instant("annotated", notes);
  trace.log_instant("earlier", notes, ticks - 1);
  trace.log_counter("current", 3);
  trace.log_counter("current", 1.5, ticks - 1, "power");
}

void log_dispatches_and_copies() {
  trace.sync_cores(1);
  trace.sync_cores(2, ticks - 1);
  trace.sync_agent(npu, 400);
  ticks += 200;
  trace.sync_agent(npu, 500, ticks);
  const flatring::argument counters[] = {{"stalls", 12}};
  trace.log_dispatch({"gemm", npu, 2, 3, {8, 4, 1}, {2, 2, 1}, counters, 77, 13}, 410, 450);
  flatring::kernel_dispatch job;
  job.kernel = "fft";
  job.agent = 2;
  job.queue = 1;
  job.stream = 3;
  job.grid[0] = 16;
  job.workgroup[0] = 4;
  job.counters = counters;
  job.correlation = 78;
  job.instruction = 14;
  trace.log_dispatch(job, ticks - 50);

  trace.log_copy({"weights", 4096, 0, npu, 0x2000, 0x1'0000'0000, 2, 3, 79, 15}, ticks - 9, ticks);
  flatring::memory_copy copy;
  copy.name = "result";
  copy.size = 12;
  copy.source_agent = npu;
  copy.destination_agent = 2;
  copy.source_address = 0x3000;
  copy.destination_address = 0x4000;
  copy.queue = 2;
  copy.stream = 3;
  copy.correlation = 80;
  copy.instruction = 16;
  trace.log_copy(copy, ticks - 3);
}

void log_across_clock_changes() {
  FLATRING_SPAN(trace, "slowed and slept");
  ticks += 100;
  trace.change_clock(2'000'000);
  ticks += 100;
  trace.log_sleep(5000);
  ticks += 100;
  trace.tick();
}

}  // namespace

int main() {
  REQUIRE(trace.attach(memory, 1'000'000) == flatring::status::ok && trace.recording());
  trace.set_build_id("\x01\x02\x03\x04", 4);
  trace.set_categories(kernels | verbose);
  REQUIRE(trace.enabled(kernels) && !trace.enabled(radio) && !trace.enabled(verbose));
  describe_system();
  trace.log_instant("before any run");
  trace.begin_run("Empty");
  trace.begin_run("Execute", 2);
  for (const auto step : {log_memory, log_spans, log_values, log_regions_and_counters,
                          log_dispatches_and_copies, log_across_clock_changes}) {
    ticks += 100;
    step();
  }
  trace.trigger("fault", 10, 10);
  trace.begin_span("unfinished", 17);
  REQUIRE(trace.freeze() == flatring::status::ok && !trace.recording());

  to_file("calls.ram")(&memory, sizeof memory);
  {
    const flatring::snapshot held(trace);
    flatring::etdump_writer writer(held);
    REQUIRE(writer.write(to_file("calls.etdp")).ok());
    REQUIRE(writer.write_tensors(to_file("calls.bin")).ok());
  }
  REQUIRE(flatring::stream<config>().drain(trace, to_file("calls.stream")));
}
