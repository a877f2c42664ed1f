// SPDX-License-Identifier: MIT
//
// Reads the supplement of an ETDump that a device wrote: rebuilds the device's pages from it and
// from the spans of the tables, so that they are read as those of a RAM image are.
#include "formats/etdump/supplement.hpp"

#include <algorithm>
#include <cstring>
#include <flatring/format/image.hpp>
#include <map>
#include <memory>
#include <tuple>

#include "formats/native/header.hpp"
#include "formats/native/page_times.hpp"
#include "formats/native/records.hpp"
#include "platform/memory.hpp"

namespace flatring::host {
namespace {

using detail::slot_bytes;
using detail::supplement_tag;

// The offset and the lap in the tensor ring, or the offset in the firmware's own debug buffer and
// nothing; and the size.
using tensor_key = std::tuple<uint32_t, std::optional<uint32_t>, uint32_t>;

tensor_key key_of(const detail::tensor_descriptor& tensor) {
  const bool external = (tensor.flags & detail::tensor_descriptor::external) != 0;
  return {tensor.position.offset, external ? std::nullopt : std::optional(tensor.position.lap),
          tensor.bytes};
}

// A `records` entry holds one record.
void list_external_tensors(byte_view record, std::vector<byte_range>& found) {
  using detail::tensor_descriptor;
  if (record.size() < sizeof(detail::value_record)) return;
  const auto head = load<uint32_t>(record);
  const auto type =
      static_cast<detail::value_type>(detail::extra_of(head) & detail::value_type_mask);
  if (detail::is_short(head) || detail::kind_of(head) != detail::record_kind::value ||
      (type != detail::value_type::tensor && type != detail::value_type::tensor_list)) {
    return;
  }
  for (size_t at = sizeof(detail::value_record);
       at + sizeof(tensor_descriptor) <= record.size() && record[at] != 0;
       at += size_t{4} * record[at]) {
    const auto tensor = load<tensor_descriptor>(record, at);
    if ((tensor.flags & tensor_descriptor::external) != 0 && tensor.bytes != 0) {
      found.push_back({tensor.position.offset, tensor.bytes});
    }
  }
}

// The catalog as the device has it.
byte_buffer catalog_of(byte_view linked) {
  byte_buffer catalog(linked.begin(), linked.end());
  for (size_t at = 0; at + sizeof(detail::entry_head) <= catalog.size();) {
    auto head = load<detail::entry_head>(catalog, at);
    if (head.bytes == 0) {
      head = {detail::entry_kind::name, static_cast<uint16_t>(load<uint16_t>(catalog, at) + 1)};
      std::memcpy(&catalog[at], &head, sizeof head);
    }
    at += detail::entry_bytes(head.bytes);
  }
  return catalog;
}

// All that has to be known before the first page.
struct device_state {
  detail::image_header header{};
  uint32_t end_event = 0;
  record_names names;
  stored_statistics statistics;
  byte_buffer table_entries;
  std::map<tensor_key, uint64_t> ring_tensors;  // to their offsets in the debug buffer
  std::vector<byte_range> external_tensors;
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
      case supplement_tag::linked_catalog:
        state.names.add_catalog(catalog_of(entry.content));
        break;
      case supplement_tag::name:
        state.names.add_literal(entry.at<uint32_t>(0), name_text(entry));
        break;
      case supplement_tag::statistics: state.statistics.add_report(entry.content); break;
      case supplement_tag::longest_run: state.statistics.add_run_part(entry.content); break;
      case supplement_tag::losses: losses = losses_of(entry.content); break;
      case supplement_tag::records:
        list_external_tensors(entry.content, state.external_tensors);
        break;
      case supplement_tag::ledger_entry:
        for (const uint8_t byte : entry.at<std::array<uint8_t, detail::ledger_entry_bytes>>(0)) {
          state.table_entries.push_back(byte);
        }
        break;
      case supplement_tag::tensor: {
        const auto stored = entry.at<detail::tensor_descriptor>(0);
        state.ring_tensors[key_of(stored)] = tensor_offset;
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
  page_builder(byte_view entries, table_source& tables, const detail::image_layout& layout,
               size_t spans)
      : entries_(entries),
        tables_(tables),
        stamp_mask_((layout.flags & detail::image_layout::stamps_count_down) != 0 ? UINT32_MAX
                                                                                  : 0) {
    reserve_large(*pages_, spans * slot_bytes + entries.size());
  }

  void read(tracer_piece& piece) {
    for (byte_view rest = entries_; !rest.empty();) {
      const supplement_entry entry = take_entry(rest);
      switch (entry.tag) {
        case supplement_tag::page:
          starts_.push_back(pages_->size());
          append(entry.at<detail::page_header>(0));
          break;
        case supplement_tag::records: append_bytes(entry.content); break;
        case supplement_tag::linked_catalog: catalog_ = entry.content; break;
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
    starts_.push_back(pages_->size());
    for (size_t index = 1; index < starts_.size(); ++index) {
      const size_t size = starts_[index] - starts_[index - 1];
      if (size != 0) piece.add_page(byte_view(*pages_).subspan(starts_[index - 1], size));
    }
    piece.owners.push_back(pages_);
  }

 private:
  // Pads to a whole slot.
  void append_bytes(byte_view bytes) {
    const size_t size = detail::round_up(bytes.size(), slot_bytes);
    if (pages_->size() - starts_.back() + size > detail::max_page_bytes) {
      refuse_damaged("a page in its supplement is too long");
    }
    pages_->insert(pages_->end(), bytes.begin(), bytes.end());
    if (size != bytes.size()) pages_->resize(pages_->size() + size - bytes.size());
  }

  void append(const auto& record) {
    append_bytes({detail::at_offset<uint8_t>(&record), sizeof record});
  }

  // A string of the tables lies in the catalog, or else in a `name` entry, after the device's
  // reference and the length.
  detail::name_ref reference_of(std::string_view text) const {
    const uintptr_t entry = detail::address_of(text.data()) - sizeof(detail::entry_head) -
                            detail::address_of(catalog_.data());
    if (entry < catalog_.size()) return static_cast<detail::name_ref>(entry + 1);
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
  byte_view catalog_;
  table_source& tables_;
  uint32_t stamp_mask_;
  std::shared_ptr<byte_buffer> pages_ = std::make_shared<byte_buffer>();
  std::vector<size_t> starts_ = {0};  // of the pages
};

// Looks for every tensor now, while a dump that asks too much can still be refused. Each is then
// handed out as often as the dump lists it.
void find_tensors(const device_state& state, etdump_input& input, tracer_piece& piece) {
  std::multimap<tensor_key, tensor_lookup> found;
  const auto look_for = [&](const tensor_key& key, uint64_t offset) {
    const std::optional<byte_view> bytes = input.tensor_bytes(offset, std::get<2>(key));
    found.emplace(key, bytes ? tensor_lookup(*bytes) : tensor_contents::unavailable);
  };
  for (const auto& [key, offset] : state.ring_tensors) look_for(key, offset);
  if (state.ring_tensors.empty() && input.adopt_following(state.external_tensors)) {
    piece.health.warnings.emplace_back(
        "The bytes after the dump were taken as its debug buffer, which no checksum confirms.");
  }
  for (const byte_range& item : state.external_tensors) {
    look_for({item.offset, std::nullopt, item.size}, item.offset);
  }
  piece.tensor_advice = input.advice();
  piece.tensors = [found = std::move(found)](const detail::tensor_descriptor& tensor,
                                             trace_health&) mutable {
    const auto entry = found.extract(key_of(tensor));
    return entry.empty() ? tensor_lookup(absence_of(tensor)) : entry.mapped();
  };
}

}  // namespace

tracer_piece read_device_entries(byte_view entries, table_source& tables, etdump_input& input) {
  device_state state = read_state(entries);
  check_readable(state.header, nullptr);
  tracer_piece piece;
  piece.header = state.header;
  piece.has_header = state.header.events.bytes != 0;
  piece.end_event = state.end_event;
  piece.names = std::move(state.names);
  piece.statistics = std::move(state.statistics);
  piece.tables = std::move(state.table_entries);
  page_builder(entries, tables, state.header.layout, input.table_events).read(piece);
  if (!input.checked) drop_misfits(piece, page_origin::at_rest);
  find_tensors(state, input, piece);
  return piece;
}

}  // namespace flatring::host
