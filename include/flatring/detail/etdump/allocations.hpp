// SPDX-License-Identifier: MIT
//
// Turns the records of allocators, allocations and interrupts into ETDump's tables. Only the exact
// mode has these: the Inspector fails on an allocation, has no use for allocators, and cannot merge
// runs that interrupts struck at different places.
#pragma once

#include "dump_state.hpp"

namespace flatring::detail::etdump {

// Does nothing for a record of any other kind.
template <class Config>
void write_allocation(dump_state<Config>& dump, const slot* record) noexcept {
  table_writer& tables = dump.tables;
  const record_kind kind = kind_of(record->words[0]);
  const uint32_t allocator_id = extra_of(record->words[0]);
  const auto& short_form = *at_offset<allocation_record>(record);
  if (kind == record_kind::allocator) {
    // An id is a place in the run's list of allocators, so the list ends where one was lost.
    if (allocator_id != tables.run_allocators() + 1) return;
    tables.allocator(dump.name(short_form.allocator_name));
  } else if (kind == record_kind::allocation) {
    tables.allocation(static_cast<int32_t>(allocator_id), short_form.size);
  } else if (kind == record_kind::memory) {
    const auto& long_form = *at_offset<memory_record>(record);
    if ((long_form.flags & memory_record::is_free) != 0) return;
    tables.allocation(static_cast<int32_t>(allocator_id), long_form.size);
  } else if (kind == record_kind::interrupt || kind == record_kind::interrupt_return) {
    const auto& handler = *at_offset<interrupt_record>(record);
    const page_header& context = dump.now.context;
    const bool counts_down = (dump.view.state->layout.flags & image_layout::stamps_count_down) != 0;
    const uint64_t start = short_start(context.time, counts_down ? ~handler.start : handler.start);
    tables.span(shared_shape(layout_of::named_span),
                {dump.name(handler.name), -1, context.chain, start, context.time, 0, 0});
  }
}

}  // namespace flatring::detail::etdump
