// SPDX-License-Identifier: MIT
//
// Replays allocations and frees.
//
// An allocator that records neither addresses nor frees is taken to be reset for each run, as
// ExecuTorch's arenas are: its peak is that of its largest run, and nothing counts as unfreed.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/trace.hpp"
#include "reports/summary/summary.hpp"

namespace flatring::host {

struct memory_step {
  uint32_t position = 0;   // in trace::events
  uint32_t allocator = 0;  // in memory_history::allocators
  uint64_t in_use = 0;     // bytes of that allocator, after the event
};

struct memory_history {
  std::vector<allocator_row> allocators;
  std::vector<memory_step> steps;  // in time order
};

memory_history replay_memory(const trace& source);

// Add the rows of another trace, or of the next batch of the same one.
void add_memory(std::vector<allocator_row>& rows, const std::vector<allocator_row>& of_trace);
void continue_memory(std::vector<allocator_row>& rows, const std::vector<allocator_row>& of_batch);

// By name, over all traces. The peak is the highest of any one trace.
std::vector<allocator_row> memory_use(std::span<const trace> traces);

}  // namespace flatring::host
