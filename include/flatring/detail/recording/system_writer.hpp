// SPDX-License-Identifier: MIT
//
// Records regions, dispatches, copies, counters, and memory with addresses.
#pragma once

#include "../../system.hpp"
#include "span_writer.hpp"

namespace flatring::detail {

// Resolves the names of one record, and remembers whether any was refused.
template <class Recorder>
class record_names {
 public:
  explicit record_names(Recorder& recorder) noexcept : recorder_(recorder) {}

  name_ref operator()(event_name name) noexcept {
    const name_ref ref = resolve(recorder_, name);
    if (ref == refused_name) worst_ = ref;
    return ref;
  }

  void fill(named_value& item, event_name name, scalar value, event_name text = {}) noexcept {
    item.name = (*this)(name);
    item.type =
        static_cast<uint32_t>(text.is_set() ? value_type::text : scalar_access::type(value));
    item.bits = text.is_set() ? (*this)(text) : scalar_access::bits(value);
  }

  status outcome(status stored) const noexcept { return with_name(stored, worst_); }

 private:
  Recorder& recorder_;
  name_ref worst_ = no_name;
};

// A record that begins as a long span does and ends with a list of named values.
template <class Recorder, class Fixed>
class timed_record {
 public:
  timed_record(Recorder& recorder, event_name name, int32_t instruction, uint64_t start,
               uint64_t end) noexcept
      : names(recorder), recorder_(recorder) {
    long_span& span = fixed().span;
    span.start = start;
    span.end = end != current_time ? end : recorder.now();
    span.identity = names(name);
    span.instruction = instruction;
    span.chain = chain_or_current(recorder, current_chain);
  }

  Fixed& fixed() noexcept { return *at_offset<Fixed>(slots_); }

  status append(record_kind kind, uint32_t flags, argument_list list = {}) noexcept {
    constexpr size_t room = Recorder::sizes::record_slots - sizeof(Fixed) / slot_bytes;
    if (list.count > room || (list.count != 0 && list.items == nullptr)) {
      return recorder_.refuse(status::invalid_argument);
    }
    for (size_t index = 0; index != list.count; ++index) {
      const argument& item = list.items[index];
      names.fill(*at_offset<named_value>(slots_, sizeof(Fixed) + index * slot_bytes), item.name,
                 item.value, item.text);
    }
    fixed().span.head = make_head(kind, head_event, sizeof(Fixed) + list.count * slot_bytes, flags);
    return names.outcome(append_timed(recorder_, slots_));
  }

  record_names<Recorder> names;

 private:
  Recorder& recorder_;
  alignas(8) slot slots_[Recorder::sizes::record_slots];
};

template <class Recorder>
FLATRING_DETAIL_OUTLINE status record_region(Recorder& recorder, uint32_t flags, event_name name,
                                             uint64_t start, uint64_t end,
                                             const annotation& notes) noexcept {
  if constexpr (!enabled) return status::ok;
  timed_record<Recorder, region_record> record(recorder, name, notes.instruction, start, end);
  region_record& region = record.fixed();
  if ((flags & region_is_instant) != 0) region.span.start = region.span.end;
  region.correlation = notes.correlation;
  region.category = record.names(notes.category);
  region.reserved = 0;
  return record.append(record_kind::region, flags | (end != current_time ? given_times : 0),
                       notes.arguments);
}

template <class Recorder>
FLATRING_DETAIL_OUTLINE status record_dispatch(Recorder& recorder, const kernel_dispatch& work,
                                               uint64_t start, uint64_t end) noexcept {
  if constexpr (!enabled) return status::ok;
  timed_record<Recorder, dispatch_record> record(recorder, work.kernel, work.instruction, start,
                                                 end);
  dispatch_record& dispatch = record.fixed();
  dispatch.correlation = work.correlation;
  dispatch.agent = work.agent;
  dispatch.queue = work.queue;
  dispatch.stream = work.stream;
  for (size_t axis = 0; axis != 3; ++axis) {
    dispatch.grid[axis] = work.grid[axis];
    dispatch.workgroup[axis] = work.workgroup[axis];
    keep_order();  // keeps the compiler from turning this loop into two calls to memcpy
  }
  dispatch.reserved = 0;
  return record.append(record_kind::dispatch, end != current_time ? given_times : 0, work.counters);
}

template <class Recorder>
FLATRING_DETAIL_OUTLINE status record_copy(Recorder& recorder, const memory_copy& work,
                                           uint64_t start, uint64_t end) noexcept {
  if constexpr (!enabled) return status::ok;
  timed_record<Recorder, copy_record> record(recorder, work.name, work.instruction, start, end);
  copy_record& copy = record.fixed();
  copy.correlation = work.correlation;
  copy.size = work.size;
  copy.source_address = work.source_address;
  copy.destination_address = work.destination_address;
  copy.source_agent = work.source_agent;
  copy.destination_agent = work.destination_agent;
  copy.queue = work.queue;
  copy.stream = work.stream;
  return record.append(record_kind::copy, end != current_time ? given_times : 0);
}

template <class Recorder>
FLATRING_DETAIL_OUTLINE status record_counter(Recorder& recorder, event_name counter, scalar value,
                                              event_name track, uint64_t time) noexcept {
  if constexpr (!enabled) return status::ok;
  record_names<Recorder> names(recorder);
  counter_record record;
  record.head = make_head(record_kind::counter, head_event, sizeof record,
                          time != current_time ? given_times : 0);
  record.time = time != current_time ? time : recorder.now();
  record.track = names(track);
  names.fill(record.sample, counter, value);
  return names.outcome(recorder.append(&record));
}

template <class Recorder>
FLATRING_DETAIL_OUTLINE status record_memory(Recorder& recorder, allocator pool, uint32_t flags,
                                             uint64_t size, uint64_t address,
                                             uint64_t time) noexcept {
  if constexpr (!enabled) return status::ok;
  memory_record record;
  record.head = make_head(record_kind::memory, head_event, sizeof record, pool.id);
  record.allocator_name = pool.stored_name;
  record.agent = pool.agent;
  record.flags = flags | (time != current_time ? given_times : 0);
  record.size = size;
  record.address = address;
  record.time = time != current_time ? time : recorder.now();
  record.reserved = 0;
  return with_name(recorder.append(&record), pool.stored_name);
}

}  // namespace flatring::detail
