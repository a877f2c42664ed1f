// SPDX-License-Identifier: MIT
//
// Captures for the timeline, the report and the CSV export, on a clock that the scenes set.
// Usage: timelines SCENE [ARGUMENT...], which writes SCENE.ram.
#include <cstdio>
#include <flatring/flatring.hpp>
#include <random>
#include <string>
#include <vector>

namespace {

uint64_t clock_ticks = 1000;

struct manual_port {
  static uint64_t now() noexcept { return clock_ticks; }
  static int lock() noexcept { return 0; }
  static void unlock(int /*before*/) noexcept {}
};

struct config : flatring::default_config {
  using port = manual_port;
  static constexpr size_t tensor_bytes = 256;
  static constexpr bool tensor_digests = true;
  static constexpr size_t max_names = 64;
  static constexpr size_t max_name_length = 111;
  static constexpr size_t max_descriptions = 16;
  static constexpr size_t max_open_spans = 4;
  static constexpr size_t max_sync_marks = 4;
};

constexpr uint64_t gigahertz = 1'000'000'000;

flatring::tracer<config> trace;
std::vector<char> memory;

void start(uint64_t hz, size_t event_bytes = 65536) {
  memory.assign(flatring::storage_bytes<config> - config::event_bytes + event_bytes, 0);
  trace.attach(memory.data(), memory.size(), hz);
}

bool save(const std::string& name) {
  trace.freeze();
  std::FILE* file = std::fopen((name + ".ram").c_str(), "wb");
  return file != nullptr && std::fwrite(memory.data(), memory.size(), 1, file) == 1 &&
         std::fclose(file) == 0;
}

void work(const char* name, uint64_t ticks, int32_t instruction = -1) {
  const auto span = trace.begin_span(name, instruction);
  clock_ticks += ticks;
  trace.end_span(span);
}

// Each is a 120-tick run around a 105-tick wrapper around a 100-tick kernel, 1,000 ticks apart.
void three_runs() {
  for (int run = 0; run < 3; ++run, clock_ticks += 1000) {
    trace.begin_run("Execute");
    FLATRING_SPAN(trace, "Method::execute");
    clock_ticks += 10;
    {
      FLATRING_SPAN(trace, "OPERATOR_CALL", 0);
      clock_ticks += 2;
      work("native_call_add.out", 100, 0);
      clock_ticks += 3;
    }
    clock_ticks += 5;
  }
}

void npu_call(int32_t instruction, int cycles) {
  const flatring::argument arguments[] = {{"batch", 1}, {"gain", 0.5}, {"run", "fast"}};
  const flatring::argument counters[] = {
      {"active", cycles}, {"stalled", cycles / 2}, {"reads", cycles / 4}, {"writes", cycles / 8}};
  const auto correlation = static_cast<uint64_t>(instruction) + 1;
  FLATRING_SPAN(trace, "DELEGATE_CALL", instruction);
  trace.log_region("submit", {"driver", arguments, correlation}, clock_ticks, clock_ticks + 200);
  flatring::kernel_dispatch dispatch;
  dispatch.kernel = "ethos";
  dispatch.agent = 1;
  dispatch.counters = counters;
  dispatch.correlation = correlation;
  dispatch.instruction = instruction;
  clock_ticks += 3000;
  trace.log_dispatch(dispatch, clock_ticks - 2500, clock_ticks - 100);
}

void whole_system() {
  trace.describe_agent(1, "npu", flatring::agent_kind::npu);
  trace.describe_agent(2, "dsp", flatring::agent_kind::dsp, 100'000'000);
  trace.describe_agent(3, "radio", flatring::agent_kind::dsp,
                       0);  // so delegates could be on either
  trace.describe_task(2, "audio");
  trace.describe_task(flatring::interrupt_task(15), "systick");
  trace.describe_counter("current", "mA");
  trace.begin_run("Execute");
  const flatring::allocator arena = trace.add_allocator("arena");
  trace.log_allocation(arena, 4096, 0x2000'0000);
  trace.log_counter("current", 1.5);
  npu_call(0, 800);
  trace.log_allocation(arena, 1024, 0x2000'1000);
  {
    FLATRING_SPAN(trace, "softmax", 1);
    clock_ticks += 500;
    {
      FLATRING_INTERRUPT(trace, "tick", 15);
      clock_ticks += 300;
    }
    trace.log_instant("halfway");
    clock_ticks += 700;
  }
  const int8_t elements[300] = {-4, 12};
  trace.log_tensor(1, flatring::tensor(elements, {1, 4}).quantized(0.5F, 2));
  trace.log_free(arena, 0x2000'0000);
  npu_call(2, 1600);
  trace.log_tensor(2, flatring::tensor(elements, {300}));
  trace.log_counter("current", -2.25);
  trace.log_copy({"upload", 640, 0, 1}, clock_ticks - 2900, clock_ticks - 2600);

  const auto first = trace.begin_span("first");
  clock_ticks += 400;
  const auto second = trace.begin_span("second");
  clock_ticks += 600;
  trace.end_span(first);
  clock_ticks += 100;
  work("inside second", 200);
  clock_ticks += 100;
  trace.end_span(second);
  {
    FLATRING_SPAN(trace, "DELEGATE_CALL", 3);
    clock_ticks += 2000;
    trace.log_delegate("fused a", 0, 700, 3);
    trace.log_delegate("fused b", 0, 900, 3);
    flatring::kernel_dispatch dispatch;
    dispatch.agent = 2;
    dispatch.kernel = "fft";
    trace.log_dispatch(dispatch, 5'000'000, 5'000'060);
  }
  trace.set_task(2);
  work("filter", 800);
  trace.begin_span("crashed");
  clock_ticks += 300;
  work("last words", 400);
}

// 400 MHz sends 10 us after the mark; 160 MHz, whose counter is far ahead, receives at 20 us.
bool two_cores(bool marks) {
  const auto core = [&](const char* name, uint64_t megahertz, const char* act, uint64_t after_us) {
    start(megahertz * 1'000'000);
    trace.describe_process(1, name);
    work("boot", megahertz * (30 - after_us));
    if (marks) trace.sync_cores(1);
    clock_ticks += megahertz * (after_us + 5);
    trace.log_region(act, {{}, {}, 7}, clock_ticks - megahertz * 5, clock_ticks);
    clock_ticks += 900'000;
    return save(name);
  };
  return core("m55", 400, "send", 10) && core("dsp", 160, "receive", 20);
}

// Runs of 20 layers. The one in the middle is slow.
void many_spans(int runs) {
  for (int run = 0; run < runs; ++run, clock_ticks += 500) {
    trace.begin_run("Execute");
    FLATRING_SPAN(trace, "inference");
    for (int layer = 0; layer < 19; ++layer) {
      const char* const names[] = {"conv", "depthwise", "pool"};
      const int ticks = 100 * (1 + layer % 3) + run * 37 % 23;
      work(names[layer % 3], run == runs / 2 && layer == 7 ? 9000 : ticks, layer);
    }
  }
}

// Spans that nest, overlap, touch, coincide and have no length, then a pile 300 deep.
void tangle() {
  std::minstd_rand random(6);
  for (int32_t number = 0; number < 900; ++number) {
    const uint64_t start = number < 600 ? random() % 400 : 1000 + number;
    const uint64_t end = number < 600 ? start + random() % 6 * (random() % 6) : 4000 - number;
    trace.log_span("knot", start, end, number);
  }
}

// Six runs of a model that an audio task preempts. One first waits 3,000 ticks for the logger.
void one_late_run() {
  enum : uint16_t { idle, logger, model, audio };
  trace.task_created(idle, "idle", 0);
  trace.task_is_idle(idle);
  trace.task_created(logger, "logger", 1);
  trace.task_created(model, "model", 2);
  trace.task_created(audio, "audio", 3);
  const auto give_way = [](uint16_t task, const char* name, uint64_t ticks) {
    trace.set_task(task);
    work(name, ticks);
    trace.task_ready(model);
    trace.set_task(model);
  };
  trace.set_task(model);
  for (int run = 1; run <= 6; ++run) {
    if (run != 1) {
      trace.task_blocked(model);
      give_way(idle, "sleep", 2000);
    }
    trace.begin_run("infer");
    FLATRING_SPAN(trace, "inference");
    if (run == 4) {
      trace.task_blocked(model, "weights", logger);
      give_way(logger, "write log", 3000);
    }
    work("conv", 3000, 0);
    give_way(audio, "filter", 500);
    work("dense", 1000, 1);
  }
}

// The name in every place where a trace holds text.
void use_name(const char* name, uint32_t number) {
  const flatring::argument arguments[] = {{name, name}};
  const float element = 1;
  trace.describe_task(number, name);
  trace.set_task(static_cast<uint16_t>(number));
  trace.begin_run(name);
  trace.log_allocation(trace.add_allocator(name), 8);
  work(name, 100, 0);
  trace.log_instant(name, {name, arguments});
  trace.log_counter(name, -1);
  trace.log_tensor(flatring::origin(0).in(name), flatring::tensor(&element));
}

}  // namespace

int main(int count, char** arguments) {
  const std::vector<std::string> words(arguments + 1, arguments + count);
  const std::string& scene = words.at(0);
  if (scene == "cores") return two_cores(words.size() > 1) ? 0 : 1;
  if (scene == "many") {
    start(gigahertz, std::stoul(words.at(2)));
    many_spans(std::stoi(words.at(1)));
  } else {
    start(scene == "ticks" ? 0 : gigahertz);
  }
  if (scene == "runs" || scene == "ticks") three_runs();
  if (scene == "late") one_late_run();
  if (scene == "tangle") tangle();
  if (scene == "system") whole_system();
  for (uint32_t index = 1; scene == "names" && index < words.size(); ++index) {
    use_name(words[index].c_str(), index);
  }
  return save(scene) ? 0 : 1;
}
