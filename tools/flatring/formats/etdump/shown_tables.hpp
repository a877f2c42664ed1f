// SPDX-License-Identifier: MIT
//
// What an exported ETDump's tables show: the traces as they are, or mended for the Inspector.
#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include <functional>
#include "model/trace.hpp"

namespace flatring::host {

// Names are ids of shown_tables::strings.
struct shown_event {
  const event* source = nullptr;  // null for a span that only keeps the Inspector from failing
  const value_detail* value = nullptr;
  uint64_t start = 0;
  uint64_t end = 0;
  string_id name = 0;
  string_id delegate_name = 0;
};

struct shown_run {
  const trace* source = nullptr;
  string_id name = 0;
  int32_t bundled_input = -1;
  std::vector<string_id> allocators;
  std::vector<shown_event> events;  // in the order of the source's
  bool moved = false;               // it stands before runs that were recorded earlier
};

struct shown_tables {
  string_pool strings;
  std::vector<shown_run> runs;
  std::deque<value_detail> mended_values;
  uint64_t clock_hz = 0;             // of the times shown; 0 is unknown
  std::vector<std::string> changes;  // whole sentences
};

// Every event that ETDump has a table for, as recorded. The traces must outlive the result.
shown_tables show_exactly(std::span<const trace> traces);

// The same, without what makes ExecuTorch's Inspector fail or mislead.
shown_tables show_for_inspector(std::span<const trace> traces);

using byte_consumer = std::function<void(byte_view)>;

// `tables` shows `traces`. What it leaves out or changes goes in the supplement, so that the dump
// reads back as the same traces. `tensors` is not called if there are no tensor bytes.
void write_etdump(std::span<const trace> traces, shown_tables& tables, const byte_consumer& dump,
                  const byte_consumer& tensors);

}  // namespace flatring::host
