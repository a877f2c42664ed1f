// SPDX-License-Identifier: MIT
//
// Reads the supplement of an ETDump that a device wrote: rebuilds the device's pages from it and
// from the spans of the tables, and reads them as those of a RAM image are read.
#include "formats/etdump/supplement.hpp"

#include <algorithm>
#include <flatring/format/image.hpp>

#include "formats/native/header.hpp"
#include "formats/native/records.hpp"
#include "platform/memory.hpp"

namespace flatring::host {
namespace {

using detail::slot_bytes;
using detail::supplement_tag;

// All that has to be known before the first page.
struct device_state {
  detail::image_header header{};
  uint32_t end_event = 0;
  record_names names;
  byte_buffer table_entries;
  std::map<std::pair<uint32_t, uint32_t>, uint64_t> tensor_offsets;  // by ring offset and lap
  size_t records = 0;
};

device_state read_state(byte_view entries) {
  device_state state;
  state.header.layout.version = detail::format_version;  // a detached tracer has no header
  uint32_t first_event = 0;
  detail::loss_counts losses{};
  uint64_t tensor_offset = 0;
  while (!entries.empty()) {
    const supplement_entry entry = take_entry(entries);
    switch (entry.tag) {
      case supplement_tag::extent:
        first_event = entry.at<uint32_t>(0);
        state.end_event = entry.at<uint32_t>(4);
        break;
      case supplement_tag::header: {
        const auto header = header_of(entry.content);
        if (!header) refuse_damaged("the header in its supplement is cut");
        state.header = *header;
        break;
      }
      case supplement_tag::catalog: state.names.add_catalog(entry.content); break;
      case supplement_tag::name:
        state.names.add_literal(entry.at<uint32_t>(0), name_text(entry));
        break;
      case supplement_tag::losses: losses = losses_of(entry.content); break;
      case supplement_tag::records: state.records += entry.content.size() / slot_bytes; break;
      case supplement_tag::ledger_entry:
        for (const uint8_t byte : entry.at<std::array<uint8_t, detail::ledger_entry_bytes>>(0)) {
          state.table_entries.push_back(byte);
        }
        break;
      case supplement_tag::tensor: {
        const auto stored = entry.at<detail::tensor_descriptor>(0);
        state.tensor_offsets[{stored.position.offset, stored.position.lap}] = tensor_offset;
        tensor_offset += detail::round_up(uint64_t{stored.bytes}, 8);
        break;
      }
      default: break;
    }
  }
  // The header was copied while recording went on; these are the snapshot's.
  state.header.unread_event = first_event;
  state.header.losses = losses;
  return state;
}

class page_builder {
 public:
  page_builder(byte_view entries, table_source& tables, const detail::image_layout& layout)
      : entries_(entries),
        tables_(tables),
        stamp_mask_((layout.flags & detail::image_layout::stamps_count_down) != 0 ? UINT32_MAX
                                                                                  : 0) {}

  void read(record_reader& reader) {
    for (byte_view rest = entries_; !rest.empty();) {
      const supplement_entry entry = take_entry(rest);
      switch (entry.tag) {
        case supplement_tag::page:
          finish_page(reader);
          append(entry.at<detail::page_header>(0));
          break;
        case supplement_tag::records: append_bytes(entry.content); break;
        case supplement_tag::stand_in: tables_.skip(); break;
        case supplement_tag::short_spans:
          for (auto count = entry.at<uint32_t>(0); count != 0; --count)
            append_short_span(tables_.next_span());
          break;
        case supplement_tag::long_span:
          append_long_span(entry.at<uint32_t>(0), tables_.next_span());
          break;
        default: break;
      }
    }
    finish_page(reader);
  }

 private:
  void finish_page(record_reader& reader) {
    if (used_ != 0) reader.add_page(byte_view(page_).first(std::exchange(used_, 0)));
  }

  // Pads to a whole slot.
  void append_bytes(byte_view bytes) {
    const size_t size = detail::round_up(bytes.size(), slot_bytes);
    if (size > page_.size() - used_) refuse_damaged("a page in its supplement is too long");
    std::fill(std::ranges::copy(bytes, page_.data() + used_).out, page_.data() + used_ + size, 0);
    used_ += size;
  }

  void append(const auto& record) {
    append_bytes({detail::at_offset<uint8_t>(&record), sizeof record});
  }

  // A string of the tables lies in a `name` entry, after the device's reference and the length.
  detail::name_ref reference_of(std::string_view text) const {
    const uintptr_t offset = detail::address_of(text.data()) - detail::address_of(entries_.data());
    if (offset < 8 || offset > entries_.size())
      refuse_damaged("a span's name is not in its supplement");
    return load<detail::name_ref>(entries_, offset - 8);
  }

  void append_short_span(const table_span& span) {
    const uint32_t identity =
        span.delegate_number == -1
            ? reference_of(span.name)
            : static_cast<uint32_t>(span.delegate_number) << 2 | detail::short_delegate_form;
    append(detail::short_span{identity, span.instruction,
                              static_cast<uint32_t>(span.start) ^ stamp_mask_,
                              static_cast<uint32_t>(span.end) ^ stamp_mask_});
  }

  void append_long_span(uint32_t head, const table_span& span) {
    auto identity = static_cast<uint32_t>(span.delegate_number);
    if (detail::kind_of(head) != detail::record_kind::delegate_span) {
      identity = reference_of(span.name);
    } else if ((detail::extra_of(head) & detail::named_delegate) != 0) {
      identity = reference_of(span.delegate_name);
    }
    append(detail::long_span{head, identity, span.instruction, span.chain, span.start, span.end});
    append_bytes(span.metadata);
  }

  byte_view entries_;
  table_source& tables_;
  uint32_t stamp_mask_;
  std::array<uint8_t, detail::max_page_bytes> page_{};
  size_t used_ = 0;
};

}  // namespace

trace read_device_entries(byte_view entries, table_source& tables, etdump_input& input) {
  const device_state state = read_state(entries);
  const auto offset_of = [&](const detail::tensor_descriptor& stored) -> std::optional<uint64_t> {
    if ((stored.flags & detail::tensor_descriptor::external) != 0) return stored.position.offset;
    const auto found = state.tensor_offsets.find({stored.position.offset, stored.position.lap});
    return found == state.tensor_offsets.end() ? std::nullopt
                                               : std::optional<uint64_t>(found->second);
  };
  // The record reader takes a tensor without bytes as overwritten. Here it may only be absent.
  std::vector<bool> absent;
  const auto elements = [&](const detail::tensor_descriptor& stored) {
    const std::optional<uint64_t> offset = offset_of(stored);
    const auto bytes = offset ? input.tensor_bytes(*offset, stored.bytes) : std::nullopt;
    if (!bytes) absent.push_back(offset.has_value());
    return bytes;
  };

  trace result;
  reserve_large(result.events, input.table_events + state.records);
  record_reader reader(result, state.header, {state.names, nullptr, elements});
  reader.add_tables(state.table_entries);
  page_builder(entries, tables, state.header.layout).read(reader);
  reader.finish(state.end_event);

  size_t next = 0;
  for (value_detail& value : result.values) {
    for (tensor& item : value.tensors) {
      const bool not_found = item.contents == tensor_contents::overwritten ||
                             item.contents == tensor_contents::unavailable;
      if (!not_found || next == absent.size()) continue;
      if (absent[next++]) item.contents = tensor_contents::unavailable;
    }
  }
  input.warn_about_missing_tensors(result);
  return result;
}

}  // namespace flatring::host
