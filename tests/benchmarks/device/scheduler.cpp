// SPDX-License-Identifier: MIT
//
// What a scheduler's hooks cost: instructions for the frequent ones, and stack for all.
#include "measure.hpp"

namespace {

struct config : bench::config {
  static constexpr size_t max_nested_interrupts = 2;
  static constexpr size_t max_descriptions = 64;
  static constexpr size_t max_names = 80;
};

}  // namespace

flatring::storage<config> memory;
flatring::tracer<config> trace;
volatile uint16_t task;
char name[] = "task 0";

template <class Work>
void measure(const char* key, Work work) {
  trace.attach(memory, board::clock_hz);
  trace.set_task(20'000);  // each call after this one is a switch
  bench::report_mean(key, work);
  trace.freeze();
  bench::save(key, memory);
}

template <class Hook>
__attribute__((noipa)) void call_hook(Hook hook) {
  hook();
}

// The most stack that any of the hooks takes, at each place in a page, with a name that is new.
template <class... Hook>
uint32_t most_stack(Hook... hooks) {
  uint32_t most = 0;
  for (uint32_t place = 0; place != 31; ++place) {
    ++name[5];
    task = static_cast<uint16_t>(place + 1);
    const auto try_hook = [&](auto hook) {
      { const flatring::snapshot<config> ends_the_page(trace); }
      for (uint32_t slot = 0; slot != place; ++slot) trace.log_instant(FLATRING_NAME("filler"));
      const uint32_t bytes = bench::stack_bytes([hook] { call_hook(hook); });
      if (bytes > most) most = bytes;
    };
    (try_hook(hooks), ...);
  }
  return most;
}

int main() {
  measure("set_task_insns", [](int32_t id) { trace.set_task(static_cast<uint16_t>(id)); });
  measure("task_ready_insns", [](int32_t id) { trace.task_ready(static_cast<uint16_t>(id)); });
  measure("interrupt_hooks_insns", [](int32_t) {
    trace.enter_interrupt(FLATRING_NAME("timer"), 15);
    trace.leave_interrupt(15);
  });

  trace.attach(memory, board::clock_hz);
  bench::report(
      "hook_stack_bytes",
      most_stack([] { trace.task_created(task, name, 3); }, [] { trace.task_is_idle(task); },
                 [] { trace.set_task(task); }, [] { trace.task_blocked(task, name, 1); },
                 [] { trace.log_stack_headroom(task, 100); },
                 [] { trace.enter_interrupt(name, 15); }, [] { trace.set_task(0); },
                 [] { trace.leave_interrupt(15); }, [] { trace.enter_interrupt(name, 15); },
                 [] { trace.task_ready(task); }, [] { trace.set_task(task); },
                 [] { trace.leave_interrupt(15); }, [] { trace.task_ended(task); }));
  trace.freeze();
  bench::save("hooks.ram", memory);
  return 0;
}
