// SPDX-License-Identifier: MIT
//
// Two cores, two tracers, two clocks. In each frame the sensor core filters a block of samples and
// sends it; in the next, the inference core receives it and gives it to its NPU. Run one image on
// each of two boards, then:
//
//   flatring export sensor.ram inference.ram -o pipeline.db
//
// On a real part both cores take the same frame interrupt, and that is the moment for a sync mark.
// Two emulators share no wire, so here each raises that interrupt from its own timer, and the
// mailbox's contents do not travel.
#pragma once

#include <flatring/flatring.hpp>

#include "board.hpp"

namespace pipeline {

inline constexpr uint32_t frames = 4;
inline constexpr uint32_t frame_ns = 4'000'000;
inline constexpr uint32_t block_size = 256;

struct config : flatring::default_config {
  using port = board::port;
  static constexpr size_t max_names = 24;
  static constexpr size_t max_name_length = 23;
  static constexpr size_t max_descriptions = 8;
  static constexpr size_t max_sync_marks = 16;
};

// Each image has its own.
inline flatring::storage<config> memory;
inline flatring::tracer<config> trace;
inline volatile uint32_t frames_begun = 0;
inline int8_t mailbox[block_size];

inline uint64_t address_of(const void* data) { return reinterpret_cast<uintptr_t>(data); }

inline void start_tracing(uint32_t core, const char* name) {
  trace.attach(memory, board::clock_hz);
  trace.describe_node(1, "board");
  trace.describe_process(core, name);
}

// Calls `work` with each frame's number, from 1, once that frame has begun.
template <class Work>
void run_frames(uint32_t count, Work work) {
  board::start_timer(frame_ns, [] {
    frames_begun = frames_begun + 1;
    trace.sync_cores(frames_begun);
  });
  for (uint32_t frame = 1; frame <= count; ++frame) {
    while (frames_begun < frame) {
    }
    work(frame);
  }
  board::stop_timer();
}

inline void save_trace(const char* name) {
  trace.freeze();
  const board::file output(name);
  output(&memory, sizeof memory);
}

// Copies a block, and records who gave it to whom.
inline void copy_block(flatring::event_name name, int8_t* to, uint32_t to_agent, const int8_t* from,
                       uint32_t frame) {
  const uint64_t start = trace.now();
  for (uint32_t index = 0; index < block_size; ++index) to[index] = from[index];
  flatring::memory_copy copy;
  copy.name = name;
  copy.size = block_size;
  copy.source_address = address_of(from);
  copy.destination_address = address_of(to);
  copy.destination_agent = to_agent;
  copy.correlation = frame;
  trace.log_copy(copy, start);
}

}  // namespace pipeline
