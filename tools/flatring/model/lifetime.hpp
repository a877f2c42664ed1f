// SPDX-License-Identifier: MIT
//
// What a device has counted since attach(), and the longest run that it kept.
// Each fields() is a stored list, as details.hpp describes.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "model/strings.hpp"
#include "support/bytes.hpp"

namespace flatring::host {

struct trace;

// A device_histogram with its key. Several may have one name and instruction.
struct lifetime_tally {
  string_id name = 0;  // as label() gives it
  int32_t instruction = -1;
  uint64_t hz = 0;           // of its ticks; 0 is unknown
  bool other_clock = false;  // a backend's own times, which `hz` may not be the rate of
  bool mixed_ticks = false;  // across a sleep or a change of rate: only the count means anything
  uint64_t total = 0;
  uint64_t min = 0;
  uint64_t max = 0;
  uint32_t shift = 0;
  std::vector<uint32_t> counts = {};

  static void fields(auto& field, auto& it) {
    field.name("name", it.name);
    field("instruction", it.instruction, -1);
    field("hz", it.hz);
    field("other_clock", it.other_clock);
    field("mixed_ticks", it.mixed_ticks);
    field("total", it.total);
    field("min", it.min);
    field("max", it.max);
    field("shift", it.shift);
    field("counts", it.counts);
  }
};

struct lifetime_statistics {
  uint32_t capacity = 0;  // max_statistics; with 0, there is at most a run
  uint64_t missed = 0;    // events of any kind that were gone before they were folded
  uint64_t unplaced = 0;  // spans that found the table full
  uint64_t unread = 0;    // entries that the capture lacks, or that contradict themselves
  std::vector<lifetime_tally> tallies;

  // The longest run as the device stored it, so that an export keeps it as it is.
  byte_buffer run_records;
  byte_buffer run_catalog;
  uint64_t run_hz = 0;
  uint8_t run_flags = 0;   // those of the image's layout
  uint64_t run_needs = 0;  // where it is cut: a worst_run_bytes that would have held it
  bool run_has_gap = false;

  std::shared_ptr<const trace> longest_run;  // made of those by load_captures(), or null

  static void fields(auto& field, auto& it) {
    field("capacity", it.capacity);
    field("missed", it.missed);
    field("unplaced", it.unplaced);
    field("unread", it.unread);
    field("tallies", it.tallies);
    field("run_records", it.run_records);
    field("run_catalog", it.run_catalog);
    field("run_hz", it.run_hz);
    field("run_flags", it.run_flags);
    field("run_needs", it.run_needs);
    field("run_has_gap", it.run_has_gap);
  }
};

}  // namespace flatring::host
