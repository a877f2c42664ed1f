// SPDX-License-Identifier: MIT
#include "formats/native/record_events.hpp"

#include <bit>
#include <flatring/format/system_records.hpp>
#include <utility>
#include "model/elements.hpp"

namespace flatring::host {
namespace {

using detail::record_kind;
using detail::tensor_descriptor;
using detail::value_type;

uint32_t extra(byte_view record) { return detail::extra_of(load<uint32_t>(record)); }

double real_of(value_type type, uint64_t bits) {
  return type == value_type::float32 ? std::bit_cast<float>(static_cast<uint32_t>(bits))
                                     : std::bit_cast<double>(bits);
}

}  // namespace

event_decoder::outcome event_decoder::add(event item, byte_view record) {
  // A later version may make a record longer, never shorter.
  const auto read = [&](size_t least_bytes, bool (event_decoder::*add_kind)(event, byte_view)) {
    const bool sound = record.size() >= least_bytes && (this->*add_kind)(item, record);
    return sound ? outcome::added : outcome::malformed;
  };
  using self = event_decoder;
  using namespace detail;
  switch (kind_of(load<uint32_t>(record))) {
    case record_kind::long_span: return read(sizeof(long_span), &self::add_long_span);
    case record_kind::delegate_span: return read(sizeof(long_span), &self::add_delegate_span);
    case record_kind::value: return read(slot_bytes, &self::add_value);
    case record_kind::allocation: return read(slot_bytes, &self::add_allocation);
    case record_kind::instant: return read(slot_bytes, &self::add_instant);
    case record_kind::region: return read(sizeof(region_record), &self::add_region);
    case record_kind::dispatch: return read(sizeof(dispatch_record), &self::add_dispatch);
    case record_kind::copy: return read(sizeof(copy_record), &self::add_copy);
    case record_kind::memory: return read(sizeof(memory_record), &self::add_memory);
    case record_kind::counter: return read(sizeof(counter_record), &self::add_counter);
    case record_kind::interrupt:
    case record_kind::interrupt_return: return read(slot_bytes, &self::add_interrupt);
    case record_kind::task_switch: return read(slot_bytes, &self::add_task_switch);
    case record_kind::task_state: return read(slot_bytes, &self::add_task_state);
    case record_kind::fault: return read(sizeof(fault_record), &self::add_fault);
    // These are no events; record_reader follows them.
    case record_kind::timed_run:
    case record_kind::run:
    case record_kind::context:
    case record_kind::time:
    case record_kind::allocator:
    case record_kind::open_span:
    case record_kind::clock_change:
    case record_kind::sync: break;
  }
  return outcome::unknown_kind;
}

bool event_decoder::add_long_span(event item, byte_view record) {
  take_span(item, record, event_kind::span);
  target_.events.push_back(item);
  return true;
}

bool event_decoder::add_allocation(event item, byte_view record) {
  const auto stored = load<detail::allocation_record>(record);
  item.kind = event_kind::allocation;
  item.name = name(stored.allocator_name);
  target_.add(item, target_.allocations, {static_cast<int32_t>(extra(record)), 0, stored.size, {}});
  return true;
}

bool event_decoder::add_instant(event item, byte_view record) {
  const auto stored = load<detail::instant_record>(record);
  item.kind = event_kind::instant;
  item.name = name(stored.name);
  item.instruction = stored.instruction;
  target_.events.push_back(item);
  return true;
}

void event_decoder::take_span(event& item, byte_view record, event_kind kind) {
  const auto span = load<detail::long_span>(record);
  item.kind = kind;
  item.name = kind == event_kind::delegate ? 0 : name(span.identity);
  item.instruction = span.instruction;
  item.chain = span.chain;
  item.start = span.start;
  item.end = span.end;
  item.given_times = (extra(record) & detail::given_times) != 0;
}

void event_decoder::add_delegate(event item, delegate_id id, byte_view metadata) {
  item.detail = delegates_.index_in(target_, id, metadata);
  target_.events.push_back(item);
}

bool event_decoder::add_delegate_span(event item, byte_view record) {
  const byte_view rest = record.subspan(sizeof(detail::long_span));
  const size_t metadata_bytes = extra(record) >> detail::metadata_shift;
  if (metadata_bytes > rest.size()) return false;
  take_span(item, record, event_kind::delegate);
  const bool named = (extra(record) & detail::named_delegate) != 0;
  add_delegate(item, delegate(load<detail::long_span>(record).identity, named),
               rest.first(metadata_bytes));
  return true;
}

std::optional<tensor> event_decoder::tensor_of(byte_view descriptor) const {
  const auto head = load<tensor_descriptor>(descriptor);
  if (descriptor.size() < detail::descriptor_bytes(head.rank, head.flags)) return std::nullopt;
  size_t offset = sizeof head;
  const auto take = [&]<class T>(T& into) {
    into = load<T>(descriptor, std::exchange(offset, offset + sizeof(T)));
  };
  const auto take_axes = [&](std::vector<int64_t>& axes) {
    axes.resize(head.rank);
    for (int64_t& axis : axes) axis = load<int32_t>(descriptor, std::exchange(offset, offset + 4));
  };
  tensor result;
  result.type = head.type;
  take_axes(result.sizes);
  result.strides = dense_strides(result.sizes);
  const uint64_t count = count_elements(result);
  const uint64_t element_bytes = detail::element_bytes(head.type);
  if (count > INT32_MAX || (element_bytes != 0 && count * element_bytes != head.bytes))
    return std::nullopt;
  if ((head.flags & tensor_descriptor::strided) != 0) take_axes(result.strides);
  if ((head.flags & tensor_descriptor::quantized) != 0) {
    take(result.quantized.emplace().scale);
    take(result.quantized->zero_point);
  }
  if ((head.flags & tensor_descriptor::digested) != 0) take(result.digest.emplace());

  if (count == 0) return result;
  const tensor_lookup found =
      (head.flags & (tensor_descriptor::external | tensor_descriptor::stored)) != 0
          ? sources_.tensors(head)
          : tensor_contents::dropped;
  if (const auto* elements = std::get_if<byte_view>(&found)) {
    result.data.assign(elements->begin(), elements->end());
  } else {
    result.contents = std::get<tensor_contents>(found);
  }
  return result;
}

bool event_decoder::add_value(event item, byte_view record) {
  const auto stored = load<detail::value_record>(record);
  const auto type = static_cast<value_type>(extra(record) & detail::value_type_mask);
  byte_view rest = record.subspan(sizeof stored);
  value_detail value;
  value.output = (extra(record) & detail::value_is_output) != 0;
  value.output_index = static_cast<int32_t>(extra(record) >> detail::value_index_shift) - 1;
  value.delegate = delegate(stored.delegate, (extra(record) & detail::value_named_delegate) != 0);
  if (type == value_type::tensor || type == value_type::tensor_list) {
    value.kind = type == value_type::tensor ? value_kind::tensor : value_kind::tensor_list;
    while (!rest.empty() && rest[0] != 0) {
      const size_t size = size_t{4} * rest[0];
      if (size < sizeof(tensor_descriptor) || size > rest.size()) return false;
      std::optional<tensor> next = tensor_of(rest.first(size));
      if (!next) return false;
      value.tensors.push_back(std::move(*next));
      rest = rest.subspan(size);
    }
    if (type == value_type::tensor && value.tensors.size() != 1) return false;
  } else if (rest.empty()) {
    return false;
  } else if (type == value_type::float32 || type == value_type::float64) {
    value.kind = type == value_type::float32 ? value_kind::float32 : value_kind::float64;
    value.real = real_of(type, load<uint64_t>(rest));
  } else {
    value.kind = type == value_type::boolean ? value_kind::boolean : value_kind::integer;
    value.integer = load<int64_t>(rest);
  }
  item.kind = event_kind::value;
  item.instruction = stored.instruction;
  target_.add(item, target_.values, std::move(value));
  return true;
}

argument event_decoder::argument_at(byte_view record, size_t offset) {
  const auto stored = load<detail::named_value>(record, offset);
  const string_id key = name(stored.name);
  switch (const auto type = static_cast<value_type>(stored.type)) {
    case value_type::boolean: return {key, stored.bits != 0};
    case value_type::float32:
    case value_type::float64: return {key, real_of(type, stored.bits)};
    case value_type::unsigned_integer: return {key, stored.bits};
    case value_type::text:
      return {key, text_value{name(static_cast<detail::name_ref>(stored.bits))}};
    default: return {key, static_cast<int64_t>(stored.bits)};
  }
}

counter_sample event_decoder::sample_at(byte_view record, size_t offset) {
  const argument stored = argument_at(record, offset);
  counter_sample sample{counter_id(stored.name), 0, int64_t{0}};
  std::visit(
      [&]<class Value>(Value value) {
        if constexpr (std::is_same_v<Value, int64_t> || std::is_same_v<Value, bool>) {
          sample.value = int64_t{value};
        } else if constexpr (std::is_arithmetic_v<Value>) {
          sample.value = static_cast<double>(value);
        }
      },
      stored.value);
  return sample;
}

bool event_decoder::add_region(event item, byte_view record) {
  const auto stored = load<detail::region_record>(record);
  const bool instant = (extra(record) & detail::region_is_instant) != 0;
  take_span(item, record, instant ? event_kind::instant : event_kind::span);
  annotation notes{name(stored.category), stored.correlation, {}};
  for (size_t offset = sizeof stored; offset != record.size(); offset += detail::slot_bytes) {
    notes.arguments.push_back(argument_at(record, offset));
  }
  if (notes.empty()) {
    target_.events.push_back(item);
  } else {
    target_.add(item, target_.annotations, std::move(notes));
  }
  return true;
}

bool event_decoder::add_dispatch(event item, byte_view record) {
  const auto stored = load<detail::dispatch_record>(record);
  take_span(item, record, event_kind::dispatch);
  const auto symbol = kernels_.find(item.name);
  dispatch_detail work{stored.agent,
                       stored.queue,
                       stored.stream,
                       symbol != kernels_.end() ? symbol->second : 0,
                       {stored.grid[0], stored.grid[1], stored.grid[2]},
                       {stored.workgroup[0], stored.workgroup[1], stored.workgroup[2]},
                       stored.correlation,
                       {}};
  for (size_t offset = sizeof stored; offset != record.size(); offset += detail::slot_bytes) {
    work.counters.push_back(sample_at(record, offset));
  }
  target_.add(item, target_.dispatches, std::move(work));
  return true;
}

bool event_decoder::add_copy(event item, byte_view record) {
  const auto stored = load<detail::copy_record>(record);
  take_span(item, record, event_kind::copy);
  target_.add(item, target_.copies,
              {stored.source_agent, stored.destination_agent, stored.queue, stored.stream,
               stored.source_address, stored.destination_address, stored.size, stored.correlation});
  return true;
}

bool event_decoder::add_memory(event item, byte_view record) {
  const auto stored = load<detail::memory_record>(record);
  const bool is_free = (stored.flags & detail::memory_record::is_free) != 0;
  item.kind = is_free ? event_kind::deallocation : event_kind::allocation;
  item.name = name(stored.allocator_name);
  item.start = item.end = stored.time;
  item.given_times = (stored.flags & detail::given_times) != 0;
  allocation_detail block{static_cast<int32_t>(extra(record)), stored.agent, stored.size, {}};
  if ((stored.flags & detail::memory_record::has_address) != 0) block.address = stored.address;
  target_.add(item, target_.allocations, block);
  return true;
}

bool event_decoder::add_counter(event item, byte_view record) {
  const auto stored = load<detail::counter_record>(record);
  counter_sample sample = sample_at(record, offsetof(detail::counter_record, sample));
  sample.track = track_id(name(stored.track), item.task);
  item.kind = event_kind::counter;
  item.name = name(stored.sample.name);
  item.start = item.end = stored.time;
  item.given_times = (extra(record) & detail::given_times) != 0;
  target_.add(item, target_.samples, sample);
  return true;
}

}  // namespace flatring::host
