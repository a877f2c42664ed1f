// SPDX-License-Identifier: MIT
//
// Turns a value record into ETDump's tables, and its tensors into the debug buffer.
#pragma once

#include "run_writer.hpp"
#include "stored_tensor.hpp"

namespace flatring::detail::etdump {

template <class Config>
class value_writer : public run_writer<Config::etdump_name_slots> {
 protected:
  using run_writer<Config::etdump_name_slots>::run_writer;

  // A hidden value gets no event, but its tensors' bytes are kept.
  FLATRING_DETAIL_INLINE void write_value(const slot* record, const slot* end,
                                          bool hidden) noexcept {
    constexpr uint32_t kinds = 0x65014321;  // a hexadecimal digit for each value_type
    table_writer& out = *this;
    const uint32_t extra = extra_of(record->words[0]);
    auto kind = static_cast<value_kind>(kinds >> (4 * (extra & value_type_mask)) & 15);
    const stored_tensor first(kind < value_kind::tensor ? end : record + 1);
    if (!hidden) {
      bool opens = is_finite(kind, record + 1);
      size_t tensors = 0;
      for (stored_tensor item = first; item.is_before(end); item = item.next(), ++tensors) {
        if (!can_open(item)) opens = false;
      }
      if (!opens && this->mends()) {
        kind = value_kind::null;
        ++this->now().changed.null_values;
      }
      write_event(*at_offset<value_record>(record),
                  out.value(kind, (extra & value_is_output) != 0, tensors));
      if (kind != value_kind::null && kind < value_kind::tensor)
        out.scalar(*at_offset<uint64_t>(record + 1));
    }
    for (stored_tensor item = first; item.is_before(end); item = item.next()) {
      if (kind == value_kind::tensor_list) out.list_element();
      write_tensor(item);
    }
  }

 private:
  // The Inspector reads a dump through JSON, which has no other numbers.
  FLATRING_DETAIL_INLINE static bool is_finite(value_kind kind, const slot* bits) noexcept {
    if (kind == value_kind::float64) return ~bits->words[1] << 1 >> 21 != 0;
    return kind != value_kind::float32 || ~bits->words[0] << 1 >> 24 != 0;
  }

  FLATRING_DETAIL_INLINE const uint8_t* elements(stored_tensor item) const noexcept {
    return Config::tensor_bytes != 0 ? this->view().elements(item.head()) : nullptr;
  }

  // The Inspector ignores strides.
  FLATRING_DETAIL_INLINE bool can_open(stored_tensor item) const noexcept {
    if (!inspector_opens_bits_of(item.head().type)) return false;
    if (item.head().bytes == 0) return true;
    return item.is_row_major() &&
           (item.has(tensor_descriptor::external) || elements(item) != nullptr);
  }

  FLATRING_DETAIL_INLINE void write_event(const value_record& record, link value) noexcept {
    table_writer& out = *this;
    const bool named = (extra_of(record.head) & value_named_delegate) != 0;
    this->now().run.has_values = true;
    this->now().run_outputs += (extra_of(record.head) & value_is_output) != 0 ? 1U : 0U;
    auto& body = out.draft<debug_event>();
    body.value = value;
    body.instruction = record.instruction;
    body.chain = this->now().context.chain;
    body.delegate = named ? this->name(record.delegate) : record.delegate;
    out.event(layout_of::debug_holder, named ? layout_of::named_debug : layout_of::numbered_debug);
  }

  FLATRING_DETAIL_INLINE void write_tensor(stored_tensor item) noexcept {
    table_writer& out = *this;
    const tensor_descriptor& head = item.head();
    int64_t offset = item.has(tensor_descriptor::external) ? int64_t{head.position.offset} : -1;
    const uint8_t* const data = elements(item);
    if (data != nullptr)
      offset = static_cast<uint32_t>(out.position(section::tensors) - out.dump_bytes());
    out.tensor(this->mends() ? without_quantization(head.type) : head.type, head.rank, offset);
    if (data != nullptr) {
      out.bytes(section::tensors, data, head.bytes);
      out.pad(section::tensors);
      out.entry(supplement_tag::tensor, &head, sizeof head);
      auto& check = out.draft<any_word[3]>();
      check[0] = static_cast<uint32_t>(offset);
      check[1] = head.bytes;
      check[2] = debug_buffer_checksum(data, out.active() == section::supplement ? head.bytes : 0);
      out.entry(supplement_tag::checksum, check, sizeof check);
    }
    out.begin_extents(head.rank);
    for (size_t axis = 0; axis != head.rank; ++axis) out.extent(item.size(axis));
    out.begin_extents(head.rank);
    for (size_t axis = 0; axis != head.rank; ++axis) out.extent(item.stride(axis));
  }
};

}  // namespace flatring::detail::etdump
