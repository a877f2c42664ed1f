// SPDX-License-Identifier: MIT
//
// Logs one event of each kind, on a clock that advances by ten at each reading, to every_kind.ram
// and every_kind.stream.
#include <flatring/flatring.hpp>
#include <fstream>

namespace {

struct stepping_port {
  static inline uint32_t time = 1000;
  static uint32_t now() noexcept { return time += 10; }
  static int lock() noexcept { return 0; }
  static void unlock(int /*before*/) noexcept {}
};

struct config : flatring::default_config {
  using port = stepping_port;
  static constexpr size_t event_bytes = 2048;
  static constexpr size_t tensor_bytes = 64;
  static constexpr auto overflow = flatring::when_full::drop_newest;
  static constexpr size_t max_names = 32;
  static constexpr size_t max_name_length = 23;
  static constexpr bool tensor_digests = true;
  static constexpr size_t max_descriptions = 10;
  static constexpr size_t max_open_spans = 3;
  static constexpr size_t max_clock_changes = 2;
  static constexpr size_t max_sync_marks = 2;
  static constexpr bool triggers = true;
};

flatring::storage<config> memory;
flatring::tracer<config> trace;

void describe_system() {
  trace.describe_node(7, "board");
  trace.describe_process(8, "firmware");
  trace.describe_task(flatring::interrupt_task(3), FLATRING_NAME("timer"));
  trace.describe_agent(1, "npu", flatring::agent_kind::npu, 500'000);
  trace.describe_queue(2, "commands", 1);
  trace.describe_stream(3, "inference");
  trace.describe_code_object(4, "model", 1, 0x1000, 0x200);
  trace.describe_kernel("gemm", 4, 0x1040);
  trace.describe_counter("stalls", "cycles", 1);
  trace.describe_track("power", 0);
}

void log_spans() {
  FLATRING_SPAN(trace, "literal", 1);
  trace.end_span(trace.begin_span("copied", 2));
  { FLATRING_DELEGATE_SPAN(trace, 5, 3); }
  trace.end_delegate(trace.begin_delegate("fused", 3), {"\x00\xff", 2});
  trace.log_delegate(6, 5'000'000'000, 5'000'000'100, 3);
  { FLATRING_INTERRUPT(trace, "tick", 3); }
  trace.set_chain(2);
  trace.log_span("given", trace.now(), flatring::current_time, 4);
  trace.set_chain(0);
}

void log_values() {
  const int8_t elements[100] = {1, 2, 3, 4, 5, 6};
  trace.log_value(1, -7);
  trace.log_value(flatring::origin(1).result(1), 2.5);
  trace.log_value(flatring::origin(1).in("fused"), true);
  trace.log_tensor(2, flatring::tensor(elements, {2, 3}).strided({1, 2}).quantized(0.5F, -1));
  trace.log_tensor(flatring::origin(3).program_output(), flatring::tensor(elements, {100}));
  const auto first = flatring::tensor(elements);
  const auto second = flatring::tensor(elements, {0, 3});
  const flatring::tensor_view list[] = {first, second};
  trace.log_tensor_list(flatring::origin(4).in(9), list, 2);
}

void log_system_events() {
  trace.sync_cores(1);
  trace.sync_agent(1, 400);
  const flatring::argument arguments[] = {{"rows", 4}, {"gain", 0.25}, {"mode", "fast"}};
  trace.log_region("prepare", {"io", arguments, 77}, trace.now());
  trace.log_instant("ready");
  const flatring::argument counters[] = {{"stalls", 12}};
  trace.log_dispatch({"gemm", 1, 2, 3, {8, 4, 1}, {2, 2, 1}, counters, 77}, 410, 450);
  trace.log_copy({"weights", 4096, 0, 1, 0x2000'0000, 0x1'0000'0000}, trace.now());
  trace.log_counter("current", 1.5, flatring::current_time, "power");
  trace.change_clock(2'000'000);
  trace.log_sleep(5000);
}

}  // namespace

int main() {
  trace.attach(memory, 1'000'000);
  trace.set_build_id("\x01\x02\x03\x04", 4);
  describe_system();
  trace.begin_run("Empty");
  trace.begin_run(FLATRING_NAME("Execute"), 2);
  const flatring::allocator arena = trace.add_allocator("arena");
  trace.log_allocation(arena, 64);
  trace.log_allocation(arena, 128, 0x2000'0100);
  trace.log_free(arena, 0x2000'0100);
  log_spans();
  log_values();
  log_system_events();
  trace.trigger("fault", 100, 100);
  trace.begin_span("unfinished", 9);
  trace.freeze();

  std::ofstream image("every_kind.ram", std::ios::binary);
  image.write(reinterpret_cast<const char*>(&memory), sizeof memory);
  std::ofstream frames("every_kind.stream", std::ios::binary);
  flatring::stream<config>().drain(trace, [&](const void* data, size_t size) {
    frames.write(static_cast<const char*>(data), static_cast<std::streamsize>(size));
  });
  return image.flush() && frames.flush() ? 0 : 1;
}
