// SPDX-License-Identifier: MIT
//
// Why a trace's times may be wrong although nothing was lost.
#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace flatring::host {

// The numbers are stored. The names are those of `health.doubts` in the summary's JSON.
enum class doubt_code : uint8_t {
  clock_stopped = 0,
  clock_stepped = 1,
  clock_disagrees = 2,
  clock_changes_lost = 3,
  cores_ambiguous = 4,
  tasks_overlap = 5,
  misuse = 6,
  no_events = 7,
};

struct doubt {
  doubt_code code = doubt_code::misuse;
  std::string message;  // whole sentences: what was seen, from when, and the likely cause
  // The runs that it bears on, by run::number, both included.
  uint64_t first_run = 0;
  uint64_t last_run = UINT64_MAX;

  static void fields(auto& field, auto& it) {
    field.always("code", it.code);
    field.always("message", it.message);
    field("first_run", it.first_run);
    field.always("last_run", it.last_run);
  }
};

// For what leaves the length of every run in the trace true.
inline doubt about_no_run(doubt_code code, std::string message) {
  return {code, std::move(message), UINT64_MAX, 0};
}

}  // namespace flatring::host
