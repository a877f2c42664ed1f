// SPDX-License-Identifier: MIT
//
// Turns the records of allocators and allocations into ETDump's tables. Only the exact mode has
// these: the Inspector fails on an allocation, and has no use for allocators.
#pragma once

#include "dump_state.hpp"

namespace flatring::detail::etdump {

// Does nothing for a record of any other kind.
template <size_t NameBuckets>
void write_allocation(dump_state<NameBuckets>& dump, const slot* record) noexcept {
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
  }
}

}  // namespace flatring::detail::etdump
