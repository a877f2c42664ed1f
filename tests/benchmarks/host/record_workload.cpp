// SPDX-License-Identifier: MIT
//
// record_workload NAME COUNT FILE records through the device API and writes the RAM image.
// The workloads are those of profiler-hub's writer benchmark, and `spans`.
// `plain_stream` and `packed_stream` write the same spans as a stream.
#include <cstdio>
#include <cstdlib>
#include <flatring/flatring.hpp>
#include <flatring/stream.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "span_sequence.hpp"

namespace {

template <size_t Names>
struct config : flatring::default_config {
  using port = bench::counting_port;
  static constexpr auto overflow = flatring::when_full::drop_newest;
  static constexpr size_t max_names = Names;
  static constexpr size_t max_name_length = 19;
  static constexpr size_t max_descriptions = Names;
  static constexpr size_t max_record_bytes = 256;
};

using small_tracer = flatring::tracer<config<64>>;
using large_tracer = flatring::tracer<config<100'064>>;

constexpr uint32_t gpu = 1;
constexpr uint64_t buffer_bytes = 4096;

std::string numbered(const char* stem, uint64_t index) { return stem + std::to_string(index); }

template <class Tracer>
void describe_system(Tracer& trace) {
  trace.describe_node(1, "node");
  trace.describe_process(1, "benchmark");
  trace.describe_agent(gpu, "gpu", flatring::agent_kind::gpu);
  trace.describe_queue(1, "queue", gpu);
  trace.describe_stream(1, "stream");
  trace.describe_code_object(1, "code", gpu, 0x10000, 0x1000);
}

bool register_rows(large_tracer& trace, std::string_view workload, uint32_t count) {
  const bool full = workload == "register_full_schema";
  uint32_t threads = workload == "register_threads" ? count : 0;
  if (full) threads = count <= 100 ? 12 : (count <= 1000 ? 64 : 256);
  const uint32_t symbols = full || workload == "register_kernel_symbols" ? count : 0;
  const uint32_t counters = workload == "register_pmc_info" ? count : 0;
  describe_system(trace);
  for (uint32_t index = 0; index < threads; ++index) {
    trace.describe_task(index, numbered("thread_", index).c_str());
    if (full) trace.describe_track(numbered("track_", index).c_str(), index);
  }
  for (uint32_t index = 0; index < symbols; ++index) {
    trace.describe_kernel(numbered("kernel_", index).c_str(), 1, 0x10000 + index);
  }
  for (uint32_t index = 0; index < counters; ++index) {
    trace.describe_counter(numbered("counter_", index).c_str(), "events", gpu);
  }
  return threads + symbols + counters > 0;
}

template <class Tracer, class Idle>
void record_spans(Tracer& trace, uint64_t count, Idle between_runs) {
  std::vector<flatring::event_name> names;
  for (uint64_t index = 0; index < bench::span_names; ++index) {
    names.push_back(trace.intern(numbered("operator_", index).c_str()));
  }
  bench::each_span(count, [&](uint32_t name, uint32_t instruction, auto work) {
    if (instruction == 0) {
      between_runs();
      trace.begin_run("Execute");
    }
    const auto begun = trace.begin_span(names[name], static_cast<int32_t>(instruction));
    work();
    trace.end_span(begun);
  });
}

template <size_t Sites>
struct stream_config : config<64> {
  static constexpr size_t stream_sites = Sites;
};

template <class Config>
int stream_spans(uint64_t count, const char* path) {
  static flatring::storage<Config> memory;
  static flatring::tracer<Config> trace;
  static flatring::stream<Config> stream;
  std::FILE* file = std::fopen(path, "wb");
  if (file == nullptr) return 1;
  const auto drain = [&] {
    return stream.drain(
        trace, [&](const uint8_t* data, size_t size) { return std::fwrite(data, 1, size, file); });
  };
  trace.attach(memory, bench::span_clock_hz);
  record_spans(trace, count, drain);
  stream.flush();
  const bool written = drain();
  return std::fclose(file) == 0 && written ? 0 : 1;
}

class event_source {
 public:
  explicit event_source(small_tracer& trace) : trace_(trace), pool_(trace.add_allocator("pool")) {
    describe_system(trace);
  }

  void dispatches(uint64_t count, uint64_t period, uint64_t length) {
    const flatring::kernel_dispatch work{
        trace_.intern("kernel"), gpu, 1, 1, {1024, 1, 1}, {256, 1, 1}, {}};
    for (uint64_t index = 0; index < count; ++index) {
      trace_.log_dispatch(work, period * index, period * index + length);
    }
  }

  void copies(uint64_t count, uint64_t period, uint64_t length) {
    const flatring::memory_copy work{trace_.intern("copy"), buffer_bytes, 0, gpu, 0x1000, 0x2000};
    for (uint64_t index = 0; index < count; ++index) {
      trace_.log_copy(work, period * index, period * index + length);
    }
  }

  // An allocation has a time here, but no length.
  void allocations(uint64_t count) {
    for (uint64_t index = 0; index < count; ++index) {
      trace_.log_allocation(pool_, buffer_bytes, buffer_bytes * index, 1000 * index);
    }
  }

  // Region i has i mod `cycle` arguments.
  void regions(uint64_t count, uint64_t cycle) {
    const flatring::event_name name = trace_.intern("region");
    std::vector<flatring::argument> arguments;
    for (uint64_t index = 0; index + 1 < cycle; ++index) {
      arguments.emplace_back(trace_.intern(numbered("argument_", index).c_str()), index);
    }
    for (uint64_t index = 0; index < count; ++index) {
      trace_.log_region(name, {{}, {arguments.data(), index % cycle}}, 500 * index,
                        500 * index + 100);
    }
  }

  void counters(uint64_t count) {
    const flatring::event_name name = trace_.intern("counter");
    for (uint64_t index = 0; index < count; ++index)
      trace_.log_counter(name, 100 * index, 1000 * index);
  }

 private:
  small_tracer& trace_;
  flatring::allocator pool_;
};

bool record_events(small_tracer& trace, std::string_view workload, uint32_t count) {
  event_source source(trace);
  if (workload == "kernel_dispatch") {
    source.dispatches(count, 1000, 500);
  } else if (workload == "memory_copy") {
    source.copies(count, 1000, 200);
  } else if (workload == "memory_alloc") {
    source.allocations(count);
  } else if (workload == "region" || workload == "region_with_args") {
    source.regions(count, workload == "region" ? 1 : 6);
  } else if (workload == "pmc_event") {
    source.counters(count);
  } else if (workload == "end_to_end_mixed") {
    source.regions(count / 100 * 70, 1);
    source.dispatches(count / 100 * 20, 10'000, 5000);
    source.copies(count / 100 * 5, 2000, 500);
    source.allocations(count / 100 * 5);
  } else if (workload == "spans") {
    record_spans(trace, count, [] {});
  } else {
    return false;
  }
  return true;
}

// Ring bytes that an event may take, with its share of the page.
size_t event_bytes(std::string_view workload) {
  if (workload == "spans") return 18;
  if (workload == "region_with_args") return 160;
  return workload == "kernel_dispatch" || workload == "memory_copy" ? 104 : 72;
}

template <class Tracer, class Work>
int record(size_t ring_bytes, uint64_t clock_hz, const char* path, Work work) {
  std::vector<char> memory(flatring::storage_bytes<typename Tracer::config> + ring_bytes);
  Tracer trace;
  trace.attach(memory.data(), memory.size(), clock_hz);
  if (!work(trace) || trace.count(flatring::status::ring_full) > 0) {
    std::fputs("no such workload, or its ring is too small\n", stderr);
    return 1;
  }
  std::FILE* file = std::fopen(path, "wb");
  if (file == nullptr) return 1;
  const bool written = std::fwrite(memory.data(), memory.size(), 1, file) == 1;
  return std::fclose(file) == 0 && written ? 0 : 1;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 4) {
    std::fputs("usage: record_workload NAME COUNT FILE\n", stderr);
    return 2;
  }
  const std::string_view workload = arguments[1];
  const auto size = static_cast<uint32_t>(std::strtoul(arguments[2], nullptr, 10));
  if (workload == "plain_stream") return stream_spans<stream_config<0>>(size, arguments[3]);
  if (workload == "packed_stream") return stream_spans<stream_config<128>>(size, arguments[3]);
  const uint64_t clock_hz = workload == "spans" ? bench::span_clock_hz : 1'000'000'000;
  if (workload.substr(0, 8) == "register") {
    return record<large_tracer>(0, clock_hz, arguments[3],
                                [&](auto& trace) { return register_rows(trace, workload, size); });
  }
  return record<small_tracer>(size * event_bytes(workload), clock_hz, arguments[3],
                              [&](auto& trace) { return record_events(trace, workload, size); });
}
