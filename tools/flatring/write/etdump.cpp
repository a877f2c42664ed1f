// SPDX-License-Identifier: MIT
#include "write/etdump.hpp"

#include <bit>
#include <exception>
#include <flatring/etdump/tables.hpp>
#include <unordered_map>

#include "support/error.hpp"
#include "trace/packing.hpp"

namespace flatring::host {
namespace {

using detail::span_key;
using detail::supplement_tag;
namespace section = detail::section;

constexpr size_t max_dump_bytes = INT32_MAX - 1;
constexpr size_t tensor_alignment = 8;

[[noreturn]] void refuse_size() {
  throw error(
      "the trace is too large for an ETDump, which holds 2 GiB; export it in another format");
}

// Gives each tensor that has bytes a place in the debug buffer.
class debug_buffer {
 public:
  uint64_t offset(const tensor& item) {
    const auto [known, added] = offsets_.try_emplace(&item, size_);
    if (added) {
      order_.push_back(&item);
      size_ += detail::round_up(item.data.size(), tensor_alignment);
    }
    return known->second;
  }

  void write(const byte_consumer& output) const {
    constexpr std::array<uint8_t, tensor_alignment> zeros{};
    for (const tensor* item : order_) {
      output(item->data);
      output(byte_view(zeros).first((0 - item->data.size()) % tensor_alignment));
    }
  }

 private:
  std::unordered_map<const tensor*, uint64_t> offsets_;
  std::vector<const tensor*> order_;
  uint64_t size_ = 0;
};

// The entries of the supplement that follow its names.
class supplement_builder final : public packing_context {
 public:
  supplement_builder(shown_tables& tables, debug_buffer& tensors)
      : tables_(tables), tensors_(tensors) {}

  void add(const trace& source) {
    source_ = &source;
    next_event_ = source.events.data();
    add_entry(supplement_tag::description, pack_description(source, *this));
    for (const shown_run& block : tables_.runs) {
      if (block.source != &source) continue;
      for (const shown_event& shown : block.events) add_shown(shown);
    }
    add_events_until(source.events.data() + source.events.size());
    flush_spans();
  }

  uint64_t reference(string_id name) override {
    return tables_.strings.intern(source_->strings[name]);
  }
  uint64_t offset(const tensor& item) override { return tensors_.offset(item); }

  byte_view entries() const { return entries_; }

 private:
  void add_shown(const shown_event& shown) {
    if (shown.source != nullptr) add_events_until(shown.source);
    if (shown.source == nullptr || !reads_back_the_same(shown)) {
      flush_spans();
      add_entry(supplement_tag::stand_in, {});
      return;
    }
    if (shown.source->run != spans_.run) flush_spans();
    spans_.run = next_event_++->run;
    ++spans_.count;
  }

  bool reads_back_the_same(const shown_event& shown) const {
    const event& item = *shown.source;
    const auto same_text = [&](string_id in_tables, string_id recorded) {
      return tables_.strings[in_tables] == source_->strings[recorded];
    };
    if (item.task != 0 || !item.timed || item.crosses_gap || shown.start != item.start ||
        shown.end != item.end || !same_text(shown.name, item.name)) {
      return false;
    }
    if (item.kind == event_kind::span) return !item.given_times && item.detail == no_detail;
    const delegate_id* id = delegate_of(*source_, item);
    return item.kind == event_kind::delegate && item.given_times && id != nullptr &&
           same_text(shown.delegate_name, id->text);
  }

  void add_events_until(const event* end) {
    for (; next_event_ != end; ++next_event_) {
      flush_spans();
      add_entry(supplement_tag::event, pack_event(*source_, *next_event_, *this));
    }
  }

  void flush_spans() {
    if (spans_.count == 0) return;
    add_entry(supplement_tag::table_spans, std::bit_cast<std::array<uint8_t, 8>>(spans_));
    spans_.count = 0;
  }

  void add_entry(supplement_tag tag, byte_view content) {
    const size_t words = (content.size() + 3) / 4;
    if (words > detail::max_supplement_entry_words) refuse_size();
    const auto head = std::bit_cast<std::array<uint8_t, 4>>(detail::supplement_head(tag, words));
    entries_.insert(entries_.end(), head.begin(), head.end());
    entries_.insert(entries_.end(), content.begin(), content.end());
    entries_.resize(detail::round_up(entries_.size(), 4));
  }

  struct span_stretch {
    uint32_t run = 0;
    uint32_t count = 0;
  };

  shown_tables& tables_;
  debug_buffer& tensors_;
  const trace* source_ = nullptr;
  const event* next_event_ = nullptr;
  span_stretch spans_;
  byte_buffer entries_;
};

class table_writer {
 public:
  table_writer(const shown_tables& tables, byte_view entries, debug_buffer& tensors)
      : tables_(tables), entries_(entries), tensors_(tensors), names_(tables.strings.size()) {}

  void write(const byte_consumer& output) {
    out_.begin_measuring();
    describe();
    out_.end_measuring();
    if (out_.dump_bytes() > max_dump_bytes) refuse_size();
    std::exception_ptr failure;  // may not pass through the encoder
    const auto guarded = [&](const uint8_t* bytes, size_t size) {
      try {
        output({bytes, size});
      } catch (...) {
        failure = std::current_exception();
      }
      return !failure;
    };
    const auto sink = flatbuffer::sink::of(guarded);
    for (unsigned part = section::head; part != section::tensors; ++part) {
      if (out_.is_empty(part)) continue;
      out_.begin_pass(part, &sink);
      describe();
      if (out_.end_pass()) continue;
      if (failure) std::rethrow_exception(failure);
      throw std::logic_error("the ETDump changed while it was written");
    }
  }

 private:
  void describe() {
    out_.begin_dump();
    for (string_id id = 0; id < names_.size(); ++id) {
      const std::string& text = tables_.strings[id];
      if (text.size() / 4 + 3 > detail::max_supplement_entry_words) refuse_size();
      names_[id] = out_.begin_name(id, text.size(), text.size());
      write_text(section::supplement, text);
    }
    out_.bytes(section::supplement, entries_.data(), entries_.size());
    for (const shown_run& block : tables_.runs) write_run(block);
    out_.end_dump();
  }

  void write_text(unsigned part, const std::string& text) {
    out_.bytes(part, text.data(), text.size());
    out_.end_string(part);
  }

  size_t optional_name(string_id id) const { return id == 0 ? 0 : names_[id]; }

  void write_run(const shown_run& block) {
    for (const string_id name : block.allocators) out_.allocator(names_[name]);
    for (const shown_event& shown : block.events) {
      if (shown.value != nullptr) {
        write_value(shown);
      } else if (shown.source != nullptr && shown.source->kind == event_kind::allocation) {
        const allocation_detail& allocation = block.source->allocations[shown.source->detail];
        out_.allocation(allocation.allocator, allocation.size);
      } else {
        write_span(shown, *block.source);
      }
    }
    out_.end_run(block.bundled_input);
    out_.word(section::lists, tables_.strings[block.name].size());
    write_text(section::lists, tables_.strings[block.name]);
  }

  void write_span(const shown_event& shown, const trace& source) {
    static const delegate_detail none;
    const event item = shown.source != nullptr ? *shown.source : event();
    const delegate_detail& delegate =
        item.kind == event_kind::delegate ? source.delegates[item.detail] : none;
    const size_t metadata = delegate.metadata.empty()
                                ? 0
                                : out_.metadata(delegate.metadata.data(), delegate.metadata.size());
    detail::etdump_tables::set_span(begin_span(shown, delegate.id.number, metadata), item.chain,
                                    item.instruction, shown.start, shown.end);
  }

  flatbuffer::table begin_span(const shown_event& shown, int32_t number, size_t metadata) {
    if (shown.name == 0 && shown.delegate_name == 0) {
      return out_.begin_span(span_key::delegate_number, static_cast<uint32_t>(number), metadata);
    }
    if (number == -1 && shown.delegate_name == 0) {
      return out_.begin_span(span_key::name, names_[shown.name], metadata);
    }
    if (number == -1 && shown.name == 0) {
      return out_.begin_span(span_key::delegate_name, names_[shown.delegate_name], metadata);
    }
    return begin_span_with_several_keys(shown, number, metadata);
  }

  // The device never writes these, so they bring their own vtable.
  flatbuffer::table begin_span_with_several_keys(const shown_event& shown, int32_t number,
                                                 size_t metadata) {
    namespace layout = detail::etdump_vtable;
    using flatbuffer::field;
    constexpr unsigned words = 11;
    const size_t vtable =
        out_.vtable(section::details,
                    layout::span_fields | field(layout::delegate_number_slot, 1) |
                        (metadata != 0 ? field(layout::metadata_slot, 8) : 0) |
                        (shown.name != 0 ? field(layout::name_slot, 9) : 0) |
                        (shown.delegate_name != 0 ? field(layout::delegate_name_slot, 10) : 0),
                    words);
    const flatbuffer::table body = out_.begin_large_span(words);
    body.set_vtable(0, vtable);
    body.set_signed(1, number);
    body.link(8, metadata);
    body.link(9, names_[shown.name]);
    body.link(10, names_[shown.delegate_name]);
    return body;
  }

  void write_value(const shown_event& shown) {
    const value_detail& value = *shown.value;
    // value_kind has ETDump's order.
    out_.value({shown.source->chain, shown.source->instruction, value.delegate.number,
                optional_name(shown.delegate_name), optional_name(shown.name)},
               static_cast<detail::etdump_value>(value.kind), value.output, value.tensors.size());
    switch (value.kind) {
      case value_kind::null: break;
      case value_kind::integer:
      case value_kind::boolean: out_.scalar(static_cast<uint64_t>(value.integer)); break;
      case value_kind::float32:
        out_.scalar(std::bit_cast<uint32_t>(static_cast<float>(value.real)));
        break;
      case value_kind::float64: out_.scalar(std::bit_cast<uint64_t>(value.real)); break;
      case value_kind::tensor:
      case value_kind::tensor_list:
        for (const tensor& item : value.tensors) {
          if (value.kind == value_kind::tensor_list) out_.list_element();
          write_tensor(item);
        }
    }
  }

  void write_tensor(const tensor& item) {
    const size_t rank = item.sizes.size();
    out_.tensor(item.type, rank,
                item.data.empty() ? -1 : static_cast<int64_t>(tensors_.offset(item)));
    for (const std::vector<int64_t>* extents : {&item.sizes, &item.strides}) {
      out_.begin_extents(rank);
      for (const int64_t number : *extents) out_.extent(number);
    }
  }

  const shown_tables& tables_;
  byte_view entries_;
  debug_buffer& tensors_;
  std::vector<size_t> names_;  // positions
  detail::etdump_tables out_{};
};

}  // namespace

void write_etdump(std::span<const trace> traces, shown_tables& tables, const byte_consumer& dump,
                  const byte_consumer& tensors) {
  debug_buffer buffer;
  supplement_builder supplement(tables, buffer);
  for (const trace& source : traces) supplement.add(source);
  table_writer(tables, supplement.entries(), buffer).write(dump);
  buffer.write(tensors);
}

}  // namespace flatring::host
