// SPDX-License-Identifier: MIT
//
// Makes every call that takes the lock, with the largest arguments that the default limits allow,
// at every position in a page of a ring that has wrapped.
#include "measure.hpp"

namespace {

struct config : bench::config {
#ifdef SYSTICK
  using port = flatring::ports::cortex_m_systick;
#endif
  static constexpr size_t max_nested_interrupts = 1;
  static constexpr size_t event_bytes = 4096;
  static constexpr size_t tensor_bytes = 12288;
  static constexpr size_t max_descriptions = 1;
  static constexpr size_t max_open_spans = 4;
  static constexpr size_t max_clock_changes = 1;
  static constexpr size_t max_sync_marks = 1;
};

flatring::storage<config> memory;
flatring::tracer<config> trace;
int8_t elements[8192];

void log_everything(const flatring::allocator& arena) {
  FLATRING_SPAN(trace, "outer");
  trace.log_allocation(arena, 64);
  trace.log_allocation(arena, 64, 0x2000'0000);
  trace.end_delegate(trace.begin_delegate("fused"), {elements, config::max_metadata_bytes});
  trace.log_tensor(1, flatring::tensor(elements, {2, 2, 2, 2, 8, 64}));
  const auto small = flatring::tensor(elements, {1, 1, 2, 2});
  const flatring::tensor_view list[] = {small, small, small, small, small, small};
  trace.log_tensor_list(2, list, 6);
  const flatring::event_name name = FLATRING_NAME("argument");
  const flatring::argument arguments[] = {{name, 1}, {name, 2}, {name, 3}, {name, 4},
                                          {name, 5}, {name, 6}, {name, 7}};
  trace.log_dispatch({name, 1, 0, 0, {1, 1, 1}, {1, 1, 1}, arguments}, 0, 1);
  { FLATRING_INTERRUPT(trace, "timer", 15); }
  trace.set_task(1);
  trace.enter_interrupt(name, 16);
  trace.set_task(2);
  trace.log_dispatch({name, 1, 0, 0, {1, 1, 1}, {1, 1, 1}, arguments}, 0, 1);
  trace.set_task(0);
  trace.leave_interrupt(16);
  trace.log_sleep(1);
  trace.sync_cores(1);
  trace.tick();
}

void fill(uint32_t slots) {
  while (slots-- != 0) trace.log_instant(FLATRING_NAME("filler"));
}

// Fills the page being written, and `slots` of the next.
void move_to(uint32_t slots) {
  { const flatring::snapshot<config> ends_the_page(trace); }
  fill(slots);
}

// The first event inside a handler, and a switch or another handler there, each at a page's end.
void log_in_handlers(uint32_t position) {
  for (int kind = 0; kind != 3; ++kind) {
    move_to(position);
    FLATRING_INTERRUPT(trace, "timer", 15);
    if (kind == 0) trace.log_instant(FLATRING_NAME("inside"));
    if (kind == 1) trace.set_task(static_cast<uint16_t>(position));
    if (kind == 2) {
      trace.enter_interrupt(FLATRING_NAME("nested"), 16);
      trace.leave_interrupt(16);
    }
  }
}

}  // namespace

int main() {
#ifdef SYSTICK
  if (!config::port::start()) return 1;
#endif
  trace.attach(memory, board::clock_hz);
  trace.describe_agent(1, "npu", flatring::agent_kind::npu);
  fill(300);
  for (uint32_t position = 0; position <= 30; ++position) {
    move_to(position);
    trace.begin_run("Execute");
    log_everything(trace.add_allocator("arena"));
    if (position >= 29) log_in_handlers(position);
  }
  trace.freeze();
  bench::save("masked.ram", memory);
  trace.resume();
  flatring::snapshot<config> held(trace);
  fill(1);
  return held.consume() ? 0 : 1;
}
