// SPDX-License-Identifier: MIT
//
// Measures the ETDump of a wrapped ring whose spans go through a cycle of names.
#pragma once

#include "measure.hpp"

namespace bench {

inline constexpr uint32_t most_names = 200;

// Names of 7 to 26 letters, one after the other as the linker lays literals out.
inline constexpr struct name_list {
  alignas(4) char text[most_names * 28] = {};
  uint16_t starts[most_names] = {};
  constexpr name_list() {
    uint32_t at = 0;
    for (uint32_t index = 0, seed = 1; index != most_names; ++index) {
      starts[index] = static_cast<uint16_t>(at);
      seed = seed * 1664525 + 1013904223;
      for (uint32_t letter = 0; letter != 4 + (seed >> 16) % 20; ++letter) {
        text[at++] = "conv2d_depthwise_bias_relu"[letter];
      }
      for (uint32_t unit = 100; unit != 0; unit /= 10) {
        text[at++] = static_cast<char>('0' + index / unit % 10);
      }
      at += 4 - at % 4;
    }
  }
} names;

inline uint32_t bytes_written;
inline void count_bytes(const uint8_t* /*bytes*/, size_t size) { bytes_written += size; }

// Saves the dump under the name `key`, and reports the instructions for all of it.
template <class Config>
void report_dump(const char* key, uint32_t count, bool is_copied) {
  static flatring::storage<Config> memory;
  static flatring::tracer<Config> trace;
  trace.attach(memory, board::clock_hz);
  trace.begin_run(FLATRING_NAME("Execute"));
  for (uint32_t index = 0; index != calls; ++index) {
    const char* const text = names.text + names.starts[index % count];
    const flatring::event_name name =
        is_copied ? flatring::event_name(text) : flatring::detail::name_access::literal(text);
    trace.end_span(trace.begin_span(name, static_cast<int32_t>(index)));
  }
  {
    const flatring::snapshot held(trace);
    const board::file dump(key);
    if (!flatring::etdump_writer(held).write(dump).ok()) return;
  }
  report(key, instructions(1, [](int32_t) {
           static_cast<void>(flatring::write_etdump(trace, count_bytes));
         }));
}

}  // namespace bench
