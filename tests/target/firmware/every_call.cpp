// SPDX-License-Identifier: MIT
//
// Makes every call of the device library, with every feature on; or none, with UNTRACED.
// test_footprint.py looks at its object file.
#include <flatring/etdump.hpp>
#include <flatring/flatring.hpp>

#include "board.hpp"

#ifndef UNTRACED
namespace {

struct config : flatring::default_config {
  using port = board::port;
  static constexpr size_t tensor_bytes = 1000;
  static constexpr bool tensor_digests = true;
  static constexpr size_t max_descriptions = 8;
  static constexpr size_t max_open_spans = 5;
  static constexpr size_t max_nested_interrupts = 2;
  static constexpr size_t max_clock_changes = 3;
  static constexpr size_t max_sync_marks = 3;
  static constexpr bool triggers = true;
  static constexpr bool runtime_categories = true;
  static constexpr size_t max_statistics = 300;
  static constexpr size_t worst_run_bytes = 500;
};
flatring::storage<config> memory;
flatring::tracer<config> trace;
flatring::stream<config> stream;
flatring::text_sink console(board::print);
flatring::nonblocking_text_sink channel(board::uart_try_write);

struct packed_config : flatring::default_config {
  using port = board::port;
  static constexpr size_t stream_sites = 20;
  static constexpr size_t worst_run_bytes = 100;
};
flatring::tracer<packed_config> packed_trace;
flatring::stream<packed_config> packed_stream;

}  // namespace
#endif

void compute(int8_t* data, int32_t size);

void set_up([[maybe_unused]] void* spare, [[maybe_unused]] size_t size) {
#ifndef UNTRACED
  trace.attach(spare, size, 0);
  trace.attach(memory, board::clock_hz);
  trace.set_build_id(spare, size);
  trace.set_categories(3);
  trace.describe_agent(1, "npu", flatring::agent_kind::npu, 500'000'000);
  trace.describe_counter("stalls", "cycles");
#endif
}

void run_layer(int8_t* data, int32_t size, [[maybe_unused]] const char* name) {
#ifndef UNTRACED
  trace.begin_run(name);
  trace.set_chain(size);
  const flatring::allocator pool = trace.add_allocator("pool");
  trace.log_allocation(pool, 64);
  trace.log_allocation(pool, 64, 0x2000);
  trace.log_free(pool, 0x2000);
  FLATRING_SPAN(trace, "layer", size);
  FLATRING_SPAN_IN(trace, 2, "detail");
  FLATRING_DELEGATE_SPAN(trace, size);
  const auto span = trace.begin_delegate(trace.intern(name));
#endif
  compute(data, size);
#ifndef UNTRACED
  trace.end_delegate(span, {data, 3});
  trace.log_span(name, 0, trace.now());
  trace.log_delegate(name, 1, 2);
  trace.log_value(size, 1.5);
  trace.log_value(size, size);
  trace.log_tensor(size, flatring::tensor(data, {1, size, 2, 2}).quantized(0.5F, 1));
  trace.log_tensor(size, flatring::tensor(data, {size, 2}).strided({4, 1}));
  const flatring::tensor_view list[] = {{data, flatring::dtype::float16, 1, &size}};
  trace.log_tensor_list(size, list, 1);
#endif
}

void on_interrupt([[maybe_unused]] uint64_t time) {
#ifndef UNTRACED
  FLATRING_INTERRUPT(trace, "interrupt", 3);
  trace.tick();
  trace.change_clock(time);
  trace.log_sleep(time);
  trace.sync_cores(1);
  trace.sync_agent(1, time);
  const flatring::argument arguments[] = {{"time", time}};
  flatring::annotation notes;
  notes.arguments = arguments;
  trace.log_region("region", notes, time);
  trace.log_instant("instant");
  trace.log_counter("stalls", time);
  trace.log_dispatch({}, time);
  trace.log_copy({}, time);
  trace.trigger("trigger", 8, 8);
#endif
}

void on_schedule([[maybe_unused]] uint16_t task, [[maybe_unused]] const char* name) {
#ifndef UNTRACED
  trace.enter_interrupt(FLATRING_NAME("hook"), task);
  trace.describe_task(task, name);
  trace.task_created(task, name, task);
  trace.task_is_idle(task);
  trace.task_ready(task);
  trace.set_task(task);
  trace.task_blocked(task, name, task);
  trace.log_stack_headroom(task, task);
  trace.task_ended(task);
  trace.leave_interrupt(task);
  trace.fold();
  trace.freeze({task, task, task});
#endif
}

void drain() {
#ifndef UNTRACED
  stream.flush();
  stream.drain(trace, board::uart_try_write);
  stream.drain(trace, console);
  packed_stream.drain(packed_trace, channel);
  while (!channel.close()) {
  }
  stream.advance(stream.peek(trace).size);
  const flatring::bytes_view survivor = flatring::surviving_trace(memory);
  if (survivor.size != 0) board::uart_write(survivor.data, survivor.size);
#endif
}

void dump() {
#ifndef UNTRACED
  trace.freeze();
  static_cast<void>(flatring::write_etdump(trace, board::uart_write, board::uart_write));
  flatring::snapshot(trace).consume();
  trace.resume();
#endif
}
