// SPDX-License-Identifier: MIT
//
// The core that receives each block and runs two layers on its NPU. See pipeline.hpp.
#include "pipeline.hpp"

namespace {

using pipeline::block_size;
using pipeline::trace;

// QEMU has no NPU. This one does its sums on the CPU, but has a clock and counters of its own.
namespace npu {

constexpr uint32_t agent = 1;
constexpr uint32_t queue = 1;
constexpr uint64_t clock_hz = uint64_t{3} * board::clock_hz;

int8_t memory[block_size];

uint64_t time_at(uint64_t core_time) { return 7'000'000 + 3 * core_time; }

struct report {
  uint64_t start;
  uint64_t end;
  uint32_t multiplications;
  uint32_t zeros;
};

report convolve(uint32_t taps) {
  report done{time_at(trace.now()), 0, 0, 0};
  for (uint32_t index = 0; index + taps <= block_size; ++index) {
    int32_t sum = 0;
    for (uint32_t tap = 0; tap < taps; ++tap)
      sum += memory[index + tap] * static_cast<int32_t>(tap);
    memory[index] = static_cast<int8_t>(sum > 0 ? sum >> 8 : 0);
    done.multiplications += taps;
    done.zeros += memory[index] == 0 ? 1 : 0;
  }
  done.end = time_at(trace.now());
  return done;
}

}  // namespace npu

void run_layer(flatring::event_name name, uint32_t taps, uint32_t frame) {
  const npu::report done = npu::convolve(taps);
  const flatring::argument counters[] = {{"multiplications", done.multiplications},
                                         {"zeros", done.zeros}};
  flatring::kernel_dispatch work;
  work.kernel = name;
  work.agent = npu::agent;
  work.queue = npu::queue;
  work.grid[0] = block_size;
  work.counters = counters;
  work.correlation = frame;
  trace.log_dispatch(work, done.start, done.end);
}

void infer(uint32_t frame) {
  trace.begin_run("frame");
  flatring::allocator buffers = trace.add_allocator("npu memory");
  buffers.agent = npu::agent;
  const uint64_t start = trace.now();
  trace.sync_agent(npu::agent, npu::time_at(start), start);
  trace.log_allocation(buffers, block_size, pipeline::address_of(npu::memory));
  pipeline::copy_block("to npu", npu::memory, npu::agent, pipeline::mailbox, frame);
  const flatring::argument arguments[] = {{"frame", frame}};
  trace.log_region("receive", {"mailbox", arguments, frame}, start);

  FLATRING_SPAN(trace, "infer");
  run_layer("wide convolution", 16, frame);
  run_layer("narrow convolution", 4, frame);
  trace.log_free(buffers, pipeline::address_of(npu::memory));
}

// Stands for what the sensor core would have put there. It also makes this core start late.
void fill_mailbox() {
  FLATRING_SPAN(trace, "start up");
  for (uint32_t round = 0; round < 100; ++round) {
    for (uint32_t index = 0; index < block_size; ++index) {
      static_cast<volatile int8_t&>(pipeline::mailbox[index]) = static_cast<int8_t>(index * round);
    }
  }
}

}  // namespace

int main() {
  pipeline::start_tracing(2, "inference");
  trace.describe_agent(npu::agent, "npu", flatring::agent_kind::npu, npu::clock_hz);
  trace.describe_queue(npu::queue, "npu commands", npu::agent);
  trace.describe_counter("multiplications", "operations", npu::agent);
  trace.describe_counter("zeros", "elements", npu::agent);
  fill_mailbox();
  pipeline::run_frames(pipeline::frames + 1, [](uint32_t frame) {
    if (frame > 1) infer(frame - 1);
  });
  pipeline::save_trace("inference.ram");
  return 0;
}
