// SPDX-License-Identifier: MIT
//
// Copies to the supplement what fold() has kept.
//
// A fold() that the snapshot interrupted may still finish its page. So every pass writes the
// entries that were measured, and the run that was the longest then, whose buffer stays as it is.
#pragma once

#include "dump_state.hpp"

namespace flatring::detail::etdump {

template <class Config>
FLATRING_DETAIL_OUTLINE void write_statistics(dump_state<Config>& dump) noexcept {
  using scoped_lock = typename layout<Config>::port::scoped_lock;
  dump_encoder& out = dump.out();
  tracer_state& state = *dump.view.state;
  measured_statistics& measured = dump.statistics;
  if (out.is_measuring()) {
    const scoped_lock lock;
    const statistics_state& table = layout<Config>::statistics::table(state);
    measured.entries = table.used;
    measured.run = kept_run_of(table);
    if (measured.run != nullptr) measured.part = describe_run(*measured.run);
  }
  for (uint32_t index = 0; index == 0 || index < measured.entries; ++index) {
    statistics_report report;
    {
      const scoped_lock lock;
      report_entry(state, index, report);
    }
    supplement::write(out, supplement_tag::statistics, &report, sizeof report);
    if (index < measured.entries) dump.name(name_of(report.entry));
  }
  if (measured.run == nullptr) return;
  const uint32_t bytes = measured.part.bytes;
  out.word(section::supplement,
           supplement_head(supplement_tag::longest_run, (sizeof measured.part + bytes) / 4));
  out.bytes(section::supplement, &measured.part, sizeof measured.part);
  out.copy(section::supplement, measured.run, bytes);
  for_each_name_in_run(*measured.run, bytes, [&dump](name_ref name) { dump.name(name); });
}

}  // namespace flatring::detail::etdump
