// SPDX-License-Identifier: MIT
//
// Turns a value record into ETDump's tables, and its tensors into the debug buffer.
#pragma once

#include "dump_state.hpp"
#include "stored_tensor.hpp"

namespace flatring::detail::etdump {

// ETDump's kind for each value_type.
inline constexpr value_kind shown_kinds[value_type_mask + 1] = {
    value_kind::integer,      // integer
    value_kind::boolean,      // boolean
    value_kind::float32,      // float32
    value_kind::float64,      // float64
    value_kind::integer,      // unsigned_integer
    value_kind::null,         // text
    value_kind::tensor,       // tensor
    value_kind::tensor_list,  // tensor_list
};

constexpr bool has_tensors(value_kind kind) noexcept {
  return kind == value_kind::tensor || kind == value_kind::tensor_list;
}

// False for a float or a double that is infinite or NaN. Those have every bit of the exponent set.
FLATRING_DETAIL_INLINE bool is_finite(value_kind kind, const slot& bits) noexcept {
  constexpr uint32_t float_exponent = 0x7F800000;
  constexpr uint32_t double_exponent = 0x7FF00000;  // in the high word
  if (kind == value_kind::float32) return (bits.words[0] & float_exponent) != float_exponent;
  if (kind == value_kind::float64) return (bits.words[1] & double_exponent) != double_exponent;
  return true;
}

// Null where the tensor ring does not hold them.
template <class Config>
FLATRING_DETAIL_INLINE const uint8_t* elements_of(const snapshot_view& view,
                                                  stored_tensor item) noexcept {
  return Config::tensor_bytes != 0 ? view.elements(item.head()) : nullptr;
}

// The Inspector needs a dtype that it knows, and the bytes. It ignores strides.
template <class Config>
FLATRING_DETAIL_INLINE bool inspector_opens(const snapshot_view& view,
                                            stored_tensor item) noexcept {
  if (!inspector_opens_bits_of(item.head().type)) return false;
  if (item.head().bytes == 0) return true;
  return item.is_row_major() &&
         (item.has(tensor_descriptor::external) || elements_of<Config>(view, item) != nullptr);
}

// Writes a Tensor table, and copies the elements to the debug buffer if the tensor ring has them.
template <class Config>
FLATRING_DETAIL_INLINE void write_tensor(dump_state<Config>& dump, stored_tensor item) noexcept {
  table_writer& tables = dump.tables;
  dump_encoder& out = dump.out();
  const tensor_descriptor& head = item.head();
  const uint8_t* const elements = elements_of<Config>(dump.view, item);
  int64_t offset = item.has(tensor_descriptor::external) ? int64_t{head.position.offset} : -1;
  if (elements != nullptr) {
    offset = static_cast<uint32_t>(out.position(section::tensors) - dump_bytes(out));
  }
  tables.tensor(dump.mends() ? without_quantization(head.type) : head.type, head.rank, offset);
  if (elements != nullptr) {
    out.bytes(section::tensors, elements, head.bytes);
    out.pad(section::tensors);
    supplement::write(out, supplement_tag::tensor, &head, sizeof head);
    // The checksum reads every byte, so only the pass that writes it works it out.
    const uint32_t summed_bytes = out.active() == section::supplement ? head.bytes : 0;
    tables.tensor_checksum(static_cast<uint32_t>(offset), head.bytes,
                           debug_buffer_checksum(elements, summed_bytes));
  }
  tables.begin_extents(head.rank);
  for (size_t axis = 0; axis != head.rank; ++axis) tables.extent(item.size(axis));
  tables.begin_extents(head.rank);
  for (size_t axis = 0; axis != head.rank; ++axis) tables.extent(item.stride(axis));
}

// Writes a Value, and the event that shows it.
template <class Config>
FLATRING_DETAIL_INLINE void write_debug_event(dump_state<Config>& dump, const value_record& record,
                                              value_kind kind, size_t tensors) noexcept {
  const bool is_output = (extra_of(record.head) & value_is_output) != 0;
  dump.now.run.has_values = true;
  dump.now.run.outputs += is_output ? 1U : 0U;
  const link value = dump.tables.value(kind, is_output, tensors);
  const bool by_name = (extra_of(record.head) & value_named_delegate) != 0;
  const uint32_t delegate = by_name ? dump.name(record.delegate) : record.delegate;
  dump.tables.debug(shared_shape(by_name ? layout_of::named_debug : layout_of::numbered_debug),
                    {value, record.instruction, dump.now.context.chain, delegate});
}

// A value that the tables hide gets no event, but its tensors still reach the debug buffer.
template <class Config>
FLATRING_DETAIL_INLINE void write_value(dump_state<Config>& dump, const slot* record,
                                        const slot* end) noexcept {
  const slot* const content = record + 1;  // a scalar's bits, or the tensors' descriptors
  constexpr bool only_tensors = (Config::kinds & value_kinds) == kinds::tensors;
  value_kind kind =
      only_tensors ? value_kind::tensor : shown_kinds[extra_of(record->words[0]) & value_type_mask];
  const bool is_scalar = dump.logs(kinds::scalars) && !has_tensors(kind);
  const stored_tensor first(
      is_scalar || !dump.logs(kinds::tensors | kinds::tensor_lists) ? end : content);
  if (!dump.hides_events()) {
    // The Inspector reads a dump through JSON, which has no infinity and no NaN.
    bool opens = !is_scalar || is_finite(kind, *content);
    size_t tensors = 0;
    for (stored_tensor item = first; item.is_before(end); item = item.next(), ++tensors) {
      if (!inspector_opens<Config>(dump.view, item)) opens = false;
    }
    if (!opens && dump.mends()) {
      kind = value_kind::null;
      ++dump.now.changed.null_values;
    }
    write_debug_event(dump, *at_offset<value_record>(record), kind, tensors);
    if (is_scalar && kind != value_kind::null) {
      dump.tables.scalar(uint64_t{content->words[1]} << 32 | content->words[0]);
    }
  }
  for (stored_tensor item = first; item.is_before(end); item = item.next()) {
    if (dump.logs(kinds::tensor_lists) && kind == value_kind::tensor_list)
      dump.tables.list_element();
    write_tensor(dump, item);
  }
}

}  // namespace flatring::detail::etdump
