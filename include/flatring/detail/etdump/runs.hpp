// SPDX-License-Identifier: MIT
//
// Ends a run: writes its table and its name, once its events have been written.
#pragma once

#include "dump_state.hpp"

namespace flatring::detail::etdump {

// A run of which nothing was seen gets no table. With `needs_a_row`, the run is given a placeholder
// if the Inspector would find no row in it.
template <class Config>
FLATRING_DETAIL_OUTLINE void close_run(dump_state<Config>& dump, bool needs_a_row) noexcept {
  table_writer& tables = dump.tables;
  progress& now = dump.now;
  const bool has_values = dump.logs(value_kinds) && now.run.has_values;
  // The Inspector shows no row for an output.
  const bool has_rows = tables.run_events() != (dump.logs(value_kinds) ? now.run.outputs : 0);
  if ((needs_a_row || has_values) && !has_rows && dump.mends()) {
    tables.placeholder_span();
    supplement::mark_stand_in(dump.out());
  }

  const bool has_events = tables.run_events() != 0;
  if (has_events || (dump.logs(kinds::runs) && now.run.began) ||
      (dump.logs(kinds::allocations) && tables.run_allocators() != 0)) {
    if (dump.logs(kinds::runs)) now.any_events |= has_events;
    tables.end_run<has_any(Config::kinds, kinds::allocations)>(now.context.bundled_input);
    // Without runs there is one block, which the Inspector cannot merge with another.
    constexpr bool has_runs = has_any(Config::kinds, kinds::runs);
    const char* const name =
        !has_runs || now.context.run == 0 ? "Default" : dump.view.text(now.context.run_name);
    const size_t length = dump.shown_length(name);
    run_suffix suffix = {nullptr, 0, 0};
    if (has_runs && has_events && dump.mends())
      suffix = now.namer.suffix_for(now.run, now.context.run);
    if (suffix.length != 0) ++now.changed.renamed_runs;
    tables.run_name(name, length, suffix);
  }
  if constexpr (has_any(Config::kinds, kinds::runs)) zero_words(&now.run, sizeof now.run);
}

}  // namespace flatring::detail::etdump
