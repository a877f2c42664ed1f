// SPDX-License-Identifier: MIT
//
// What the fuzz targets share. A parser may throw `error`; anything else is a finding.
#pragma once

#include <cstdlib>
#include <optional>
#include <string_view>
#include <vector>

#include "formats/native/stored_statistics.hpp"
#include "formats/registry.hpp"
#include "reports/lifetime/lifetime.hpp"
#include "reports/summary/summary.hpp"
#include "support/error.hpp"
#include "time/timeline.hpp"

namespace flatring::host {

// Small, so that the fuzzer's time goes to parsing.
inline constexpr uint64_t fuzz_implied_limit = 1 << 20;

inline void expect(bool holds) {
  if (!holds) std::abort();
}

// Each target defines this.
void fuzz(byte_view input);

// Stands in for an ELF file that has a name at every other address.
inline const literal_source* any_firmware() {
  static const literal_source firmware{
      [](uint64_t address) {
        return address % 8 == 0 ? std::optional<std::string_view>("literal") : std::nullopt;
      },
      [] { return std::optional<uint64_t>(0x1000); },
      {}};
  return &firmware;
}

inline void analyse(std::vector<trace> traces) {
  if (traces.empty()) return;
  for (trace& source : traces) settle_lifetime(source, source.clock.hz);
  lifetime_of(timeline(traces));
  add_longest_runs(traces);
  for (const trace& source : traces) {
    for (const event& item : source.events) {
      expect(item.run < source.runs.size() && !label(source, item).empty());
    }
  }
  summarize(timeline(traces));
}

// Reads a capture as the command does, and analyses whatever it holds.
inline void read_and_analyse(byte_view file, search_options options) {
  options.implied_limit = fuzz_implied_limit;
  piece_picker picker;
  picker.add_file(search_capture(file, options), "input", "all", nobody);
  analyse(picker.take_traces(options.firmware, true));
}

}  // namespace flatring::host

// NOLINTNEXTLINE(misc-definitions-in-headers): each target is one source
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    flatring::host::fuzz({data, size});
  } catch (const flatring::host::error&) {
    // A refusal is a right answer.
  }
  return 0;
}
