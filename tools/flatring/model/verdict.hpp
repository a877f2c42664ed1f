// SPDX-License-Identifier: MIT
//
// Whether a capture can be trusted. Health, --strict, the gates, listen and the report all ask
// here.
//
// The verdict only gathers what each trace_health holds, so it is cheap. Readers put there what
// they see while reading, and load_captures() adds the doubts that the events themselves raise.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/trace.hpp"

namespace flatring::host {

struct verdict {
  uint64_t lost = 0;  // events
  bool lost_is_lower_bound = false;
  uint64_t gaps = 0;
  uint64_t damaged = 0;  // stretches of input
  std::vector<doubt> doubts;
  bool checked = false;  // a checksum covered every byte that the figures rest on
  // Losses with their fixes, damage, doubts and the readers' warnings. These and the doubts'
  // messages name the file where there are several traces.
  std::vector<std::string> sentences;

  // Nothing is missing. The times may still be in doubt.
  bool whole() const { return lost == 0 && gaps == 0 && damaged == 0; }
  // What --strict asks for. Input need not be checked to be sound.
  bool sound() const { return whole() && doubts.empty(); }
  bool has(doubt_code code) const;
  // True unless every doubt leaves each span's own length true.
  bool durations_in_doubt() const;

  // "no event was lost", or "12 events lost; the figures are in doubt (clock_stepped)".
  std::string headline() const;
};

verdict verdict_of(std::span<const trace> traces);
inline verdict verdict_of(const trace& source) { return verdict_of({&source, 1}); }

// The enumerator's own name, such as "clock_stopped".
const char* doubt_name(doubt_code code);

// Adds a doubt, or widens the runs of the one with that code, whose message stays.
void add_doubt(trace_health& health, doubt found);

// health.doubts, and those that the device's own counts raise.
std::vector<doubt> doubts_of(const trace_health& health);

// One entry for each of source.runs: true where a doubt bears on the durations in that run.
std::vector<bool> doubted_runs(const trace& source);

}  // namespace flatring::host
