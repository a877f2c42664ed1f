// SPDX-License-Identifier: MIT
//
// Streams scripted workloads, packed and plain, and counts what draining the packed one takes.
// The traced clock is a script at 168 MHz. Each workload goes to KEY.packed and KEY.plain.
#include "measure.hpp"

namespace {

constexpr uint32_t clock_hz = 168'000'000;
constexpr uint32_t millisecond = clock_hz / 1000;
constexpr uint32_t spans_wanted = 15'000;
constexpr uint32_t max_layers = 100;

struct scripted_port : board::port {
  static inline uint32_t time;
  static uint32_t now() noexcept { return ~time; }  // the board's counter counts down
};

template <size_t Sites>
struct config : bench::config {
  using port = scripted_port;
  static constexpr bool large_crc_table = true;
  static constexpr size_t stream_sites = Sites;
};

// Literals of 15 letters, one for each layer.
constexpr struct layer_names {
  alignas(4) char text[max_layers][16] = {};
  constexpr layer_names() {
    for (uint32_t layer = 0; layer != max_layers; ++layer) {
      for (uint32_t at = 0; at != 13; ++at) text[layer][at] = "model/conv2d_"[at];
      text[layer][13] = static_cast<char>('0' + layer / 10);
      text[layer][14] = static_cast<char>('0' + layer % 10);
    }
  }
} names;

enum class extra : uint8_t {
  none,
  scheduler,        // a 1 kHz interrupt, and every 10 ms a switch to a task that logs two spans
  random_spans,     // names of 32, ids below 1,000, and any durations and gaps
  drain_each_span,  // in place of every 12 runs
};

struct workload {
  const char* key;
  uint32_t layers;
  uint32_t jitter;  // of each duration and gap, either way, in thousandths
  extra with;
};

uint32_t seed;
uint32_t below(uint32_t limit) {
  seed = seed * 1664525 + 1013904223;
  return static_cast<uint32_t>(uint64_t{seed} * limit >> 32);
}

// Even in the logarithm, from 1,000 to a million ticks.
uint32_t any_duration() {
  const uint32_t octave = 1000U << below(10);
  return octave + below(octave);
}

uint8_t sent[800'000];

template <size_t Sites>
class run {
 public:
  // Returns the instructions that draining took.
  uint32_t stream(const workload& wanted, const char* extension) {
    work_ = wanted;
    seed = 7;
    scripted_port::time = 0;
    trace_.attach(memory_, clock_hz);
    uint32_t durations[max_layers];
    for (uint32_t& duration : durations) duration = any_duration();
    for (uint32_t count = 1; spans < spans_wanted; ++count) {
      infer(durations);
      if (count % (360 / work_.layers) == 0) drain();
    }
    stream_.flush();
    drain();

    char name[48] = {};
    char* at = name;
    for (const char* letter = work_.key; *letter != 0;) *at++ = *letter++;
    for (const char* letter = extension; *letter != 0;) *at++ = *letter++;
    const board::file capture(name);
    capture(sent, size_);
    return spent_;
  }

  uint32_t spans = 0;

 private:
  void infer(const uint32_t* durations) {
    const bool is_random = work_.with == extra::random_spans;
    trace_.begin_run(FLATRING_NAME("inference"));
    FLATRING_SPAN(trace_, "model");
    for (uint32_t layer = 0; layer != work_.layers; ++layer, ++spans) {
      compute(is_random ? any_duration() : vary(60));
      const char* const name = names.text[is_random ? below(32) : layer];
      const auto span = trace_.begin_span(flatring::detail::name_access::literal(name),
                                          static_cast<int32_t>(is_random ? below(1000) : layer));
      compute(is_random ? any_duration() : vary(durations[layer]));
      trace_.end_span(span);
      if (work_.with == extra::drain_each_span) drain();
    }
    compute(vary(60));
    ++spans;
  }

  uint32_t vary(uint32_t ticks) const {
    const uint32_t spread = ticks * work_.jitter / 1000;
    return ticks - spread + below(2 * spread + 1);
  }

  void compute(uint32_t ticks) {
    uint32_t& time = scripted_port::time;
    while (work_.with == extra::scheduler && next_tick_ - time <= ticks) {
      ticks -= next_tick_ - time;
      time = next_tick_ + below(12);
      next_tick_ += millisecond;
      {
        FLATRING_INTERRUPT(trace_, "tick", 15);
        time += vary(400);
      }
      if (++ticks_ % 10 == 0) run_other_task();
      ++spans;
    }
    time += ticks;
  }

  void run_other_task() {
    uint32_t& time = scripted_port::time;
    time += vary(90);
    trace_.set_task(2);
    for (int32_t step = 0; step != 2; ++step, ++spans) {
      time += vary(150);
      FLATRING_SPAN(trace_, "sensor", step);
      time += vary(9000);
    }
    time += vary(200);
    trace_.set_task(0);
  }

  // The sink keeps the bytes for the benchmark to check, and its own cost is taken off again.
  void drain() {
    const auto sink = [this](const void* data, size_t bytes) {
      const uint32_t start = board::port::now();
      flatring::detail::copy_bytes(sent + size_, data, bytes);
      size_ += bytes;
      spent_ -= (start - board::port::now()) * 40;
    };
    const uint32_t spent = bench::instructions(1, [&](int32_t) { stream_.drain(trace_, sink); });
    spent_ += spent;
  }

  static inline flatring::storage<config<Sites>> memory_;
  flatring::tracer<config<Sites>> trace_;
  flatring::stream<config<Sites>> stream_;
  workload work_ = {};
  uint32_t next_tick_ = 0;
  uint32_t ticks_ = 0;
  uint32_t spent_ = 0;
  uint32_t size_ = 0;
};

template <size_t Sites>
void measure(const workload& work) {
  run<Sites> packing;
  const uint32_t spent = packing.stream(work, ".packed");
  bench::report(work.key, spent, packing.spans);
  workload seldom_drained = work;
  if (work.with == extra::drain_each_span) seldom_drained.with = extra::none;
  run<0>().stream(seldom_drained, ".plain");
}

}  // namespace

int main() {
  static constexpr workload workloads[] = {
      {"inference", 30, 10, extra::none},        {"scheduler", 30, 10, extra::scheduler},
      {"random", 30, 10, extra::random_spans},   {"each_span", 30, 10, extra::drain_each_span},
      {"jitter_10", 30, 100, extra::none},       {"scheduler_jitter_10", 30, 100, extra::scheduler},
      {"layers_4", 4, 10, extra::none},          {"layers_60", 60, 30, extra::none},
      {"too_many_layers", 100, 10, extra::none},
  };
  for (const workload& work : workloads) measure<64>(work);
  measure<128>({"layers_100", 100, 10, extra::none});
  bench::report("ram_bytes", sizeof(flatring::stream<config<64>>));
  return 0;
}
