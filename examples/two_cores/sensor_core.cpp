// SPDX-License-Identifier: MIT
//
// The core that filters samples and sends them on. See pipeline.hpp.
#include "pipeline.hpp"

namespace {

using pipeline::trace;

int8_t block[pipeline::block_size];

// Smooths made-up samples, and returns the loudest.
int32_t filter() {
  FLATRING_SPAN(trace, "filter", 0);
  static uint32_t noise = 1;
  int32_t level = 0;
  int32_t peak = 0;
  for (int8_t& sample : block) {
    noise = noise * 1664525 + 1013904223;
    level += (static_cast<int8_t>(noise >> 24) - level) / 4;
    sample = static_cast<int8_t>(level);
    if (level > peak) peak = level;
  }
  return peak;
}

void sense(uint32_t frame) {
  trace.begin_run("frame");
  trace.log_counter("peak", filter());
  const uint64_t start = trace.now();
  pipeline::copy_block("to mailbox", pipeline::mailbox, 0, block, frame);
  const flatring::argument arguments[] = {{"frame", frame}};
  trace.log_region("send", {"mailbox", arguments, frame}, start);
}

}  // namespace

int main() {
  pipeline::start_tracing(1, "sensor");
  pipeline::run_frames(pipeline::frames, sense);
  pipeline::save_trace("sensor.ram");
  return 0;
}
