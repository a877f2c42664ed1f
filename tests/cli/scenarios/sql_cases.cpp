// SPDX-License-Identifier: MIT
//
// Records the cases of the SQL tests, each to a RAM image of its name, on a clock set by hand.
#include <cstdio>
#include <cstdlib>
#include <flatring/flatring.hpp>
#include <limits>

namespace {

struct manual_port {
  static inline uint64_t time = 0;
  static uint64_t now() noexcept { return time; }
  static int lock() noexcept { return 0; }
  static void unlock(int /*before*/) noexcept {}
};

struct config : flatring::default_config {
  using port = manual_port;
  static constexpr size_t max_descriptions = 4;
  static constexpr size_t max_sync_marks = 4;
};

flatring::storage<config> memory;
flatring::tracer<config> trace;

template <class Work>
void record(const char* name, uint64_t clock_hz, Work work) {
  manual_port::time = 0;
  trace.attach(memory, clock_hz);
  trace.begin_run("Execute");
  work();
  trace.freeze();
  std::FILE* file = std::fopen(name, "wb");
  if (file == nullptr || std::fwrite(&memory, sizeof memory, 1, file) != 1 ||
      std::fclose(file) != 0) {
    std::abort();
  }
}

template <class Work>
void span(const char* name, int32_t instruction, uint32_t start, uint32_t end, Work inside) {
  manual_port::time = start;
  const auto begun = trace.begin_span(name, instruction);
  inside();
  manual_port::time = end;
  trace.end_span(begun);
}

void span(const char* name, int32_t instruction, uint32_t start, uint32_t end) {
  span(name, instruction, start, end, [] {});
}

void wrapped_operator() {
  span("OPERATOR_CALL", 0, 1000, 1105, [] { span("native_call_add.out", 0, 1002, 1102); });
}

// 28.1 ms at 1 MHz, with 20.25 ms of work at 100 MHz inside.
void delegate_on_another_clock(uint64_t clock_hz) {
  trace.describe_agent(1, "dsp", flatring::agent_kind::dsp, clock_hz);
  span("DELEGATE_CALL", 0, 1000, 29'100, [] {
    trace.log_delegate("conv", 900'000'000, 902'000'000, 0);
    trace.log_delegate("pool", 0, 25'000, 0);
  });
}

void counted_delegate_calls() {
  trace.describe_agent(1, "npu", flatring::agent_kind::npu);
  const auto call = [](int32_t instruction, uint32_t start, int32_t scale) {
    span("DELEGATE_CALL", instruction, start, start + 100, [=] {
      const flatring::argument counters[] = {
          {"active", 80 * scale}, {"reads", 7 * scale}, {"writes", 3 * scale}, {"stalls", scale}};
      flatring::kernel_dispatch work;
      work.kernel = "subgraph";
      work.agent = 1;
      work.counters = counters;
      work.instruction = instruction;
      trace.log_dispatch(work, start + 10, start + 90);
    });
  };
  call(0, 100, 1);
  span("OPERATOR_CALL", 1, 200, 250);
  call(2, 250, 2);
}

// The message leaves 100 us after the first mark and arrives at 110 us.
void core(const char* name, uint32_t megahertz, uint32_t first_mark, uint32_t at_us, bool marks) {
  trace.describe_process(megahertz, name);
  if (marks) trace.sync_cores(1, first_mark);
  span(name, -1, first_mark + at_us * megahertz, first_mark + (at_us + 5) * megahertz);
  if (marks) trace.sync_cores(2, first_mark + 1000 * megahertz);
}

void extremes() {
  using limits = std::numeric_limits<int64_t>;
  const flatring::argument arguments[] = {{"least", limits::min()},
                                          {"most", UINT64_MAX},
                                          {"tenth", 0.1},
                                          {"on", true},
                                          {"text", "'\xff"}};
  trace.log_region("cut \xc3", {"a'b\"", arguments, UINT64_MAX}, 10, 20);
  trace.log_region("cut \xc4", {}, 30, 40);
  trace.log_counter("large", limits::max(), 50);
  trace.log_counter("whole", 2.0, 50);
  trace.log_counter("none", std::numeric_limits<double>::quiet_NaN(), 50);
  trace.log_copy({{}, 16, 8, 9, UINT64_MAX - 15, 0, 5, 6}, 60, 70);
  trace.log_dispatch({{}, 7, 3, 4, {1, 1, 1}, {1, 1, 1}, {}, 0}, 80, 90);
  trace.set_task(12);
  span("\x1b[2J", -1, 100, 110);
}

}  // namespace

int main() {
  record("wrapped.ram", 0, wrapped_operator);
  record("other_clock.ram", 1'000'000, [] { delegate_on_another_clock(100'000'000); });
  record("unknown_clock.ram", 1'000'000, [] { delegate_on_another_clock(0); });
  record("counted.ram", 1'000'000'000, counted_delegate_calls);
  record("sender.ram", 400'000'000, [] { core("send", 400, 9'000'000, 100, true); });
  record("receiver.ram", 160'000'000, [] { core("receive", 160, 1600, 110, true); });
  record("unmarked.ram", 160'000'000, [] { core("receive", 160, 1600, 110, false); });
  record("extremes.ram", 1'000'000'000, extremes);
  record("overflowed.ram", 1'000'000, [] {
    for (uint32_t index = 0; index < 1000; ++index) {
      if (index % 100 == 99) trace.begin_run("Execute");
      span("step", 0, 10 * index, 10 * index + 5);
    }
  });
}
