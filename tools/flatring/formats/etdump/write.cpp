// SPDX-License-Identifier: MIT
#include "formats/etdump/shown_tables.hpp"

#include <bit>
#include <exception>
#include <flatring/detail/etdump/table_writer.hpp>
#include <unordered_map>

#include "formats/etdump/input.hpp"
#include "formats/etdump/packing.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

using detail::supplement_tag;
namespace schema = detail::etdump;
namespace section = schema::section;
namespace layout_of = schema::layout_of;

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
      for (const shown_event& shown : block.events) add_shown(block.moved ? shown_event{} : shown);
    }
    add_events_until(source.events.data() + source.events.size());
    flush_spans();
  }

  uint64_t reference(string_id name) override {
    return tables_.strings.intern(source_->strings[name]);
  }
  uint64_t offset(const tensor& item) override {
    const uint64_t place = tensors_.offset(item);
    const std::array check{static_cast<uint32_t>(place), static_cast<uint32_t>(item.data.size()),
                           detail::debug_buffer_checksum(item.data.data(), item.data.size())};
    add_entry(supplement_tag::checksum, std::bit_cast<std::array<uint8_t, sizeof check>>(check));
    return place;
  }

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
           (id->number == -1 || id->text == 0) && same_text(shown.delegate_name, id->text);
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

class dump_writer {
 public:
  dump_writer(const shown_tables& tables, byte_view entries, debug_buffer& tensors)
      : tables_(tables), entries_(entries), tensors_(tensors), names_(tables.strings.size()) {}

  void write(const byte_consumer& output) {
    const auto describe_all = [this] { describe(); };
    writer_.out().reset();
    writer_.out().pass(schema::dump_encoder::measuring, nullptr, describe_all);
    if (schema::dump_bytes(writer_.out()) > max_dump_bytes) refuse_size();
    std::exception_ptr failure;  // may not pass through the encoder
    const auto guarded = [&](const uint8_t* bytes, size_t size) {
      try {
        output({bytes, size});
      } catch (...) {
        failure = std::current_exception();
      }
      return !failure;
    };
    const auto sink = detail::flatbuffer::sink::of(guarded);
    for (unsigned part = section::head; part != section::tensors; ++part) {
      if (writer_.out().pass(part, &sink, describe_all)) continue;
      if (failure) std::rethrow_exception(failure);
      throw std::logic_error("the ETDump changed while it was written");
    }
  }

 private:
  void describe() {
    writer_.begin_dump();
    for (string_id id = 0; id < names_.size(); ++id) {
      names_[id] = name_entry(id, as_bytes(tables_.strings[id]));
    }
    writer_.out().bytes(section::supplement, entries_.data(), entries_.size());
    for (const shown_run& block : tables_.runs) write_run(block);
    writer_.end_dump();
  }

  schema::link name_entry(uint32_t reference, byte_view text) {
    if (schema::supplement::name_entry_words(text.size()) > detail::max_supplement_entry_words)
      refuse_size();
    return schema::supplement::write_name(writer_.out(), reference, text.data(), text.size());
  }

  void write_run(const shown_run& block) {
    for (const string_id name : block.allocators) writer_.allocator(names_[name]);
    for (const shown_event& shown : block.events) {
      if (shown.source == nullptr) {
        writer_.placeholder_span();
      } else if (shown.value != nullptr) {
        write_value(shown);
      } else if (shown.source->kind == event_kind::allocation) {
        const allocation_detail& allocation = block.source->allocations[shown.source->detail];
        writer_.allocation(allocation.allocator, allocation.size);
      } else {
        write_span(shown, *block.source);
      }
    }
    writer_.end_run(block.bundled_input);
    const std::string& name = tables_.strings[block.name];
    writer_.run_name(name.data(), name.size(), {});
  }

  // Of a number and a name for one delegate, the Inspector too takes the number.
  void write_span(const shown_event& shown, const trace& source) {
    static const delegate_detail none;
    const event& item = *shown.source;
    const delegate_detail& delegate =
        item.kind == event_kind::delegate ? source.delegates[item.detail] : none;
    const bool has_metadata = !delegate.metadata.empty();
    const bool by_name = delegate.id.number == -1 && delegate.id.text != 0;
    schema::span_fields span{
        .identity =
            by_name ? names_[shown.delegate_name] : static_cast<uint32_t>(delegate.id.number),
        .instruction = item.instruction,
        .chain = item.chain,
        .start = shown.start,
        .end = shown.end,
        .metadata = has_metadata ? name_entry(detail::unreferenced, delegate.metadata) : 0,
        .name = names_[shown.name]};
    const unsigned layout = schema::delegate_layout(by_name, has_metadata);
    if (shown.name == 0) return writer_.span(schema::shared_shape(layout), span);
    if (!delegate.id.is_set() && !has_metadata) {
      span.identity = span.name;
      return writer_.span(schema::shared_shape(layout_of::named_span), span);
    }
    // The device never writes a name beside a delegate's id, so no shared layout has both.
    const schema::table_layout with_name =
        schema::layouts[layout]
            .resized(sizeof(schema::profile_event))
            .with_link(schema::profile_field::name, offsetof(schema::profile_event, name));
    writer_.span(writer_.own_shape(with_name), span);
  }

  void write_value(const shown_event& shown) {
    const value_detail& value = *shown.value;
    const bool by_name = value.delegate.number == -1 && value.delegate.text != 0;
    // Both enumerations have ETDump's order.
    const schema::link entry = writer_.value(static_cast<schema::value_kind>(value.kind),
                                             value.output, value.tensors.size());
    write_content(value);
    const schema::debug_fields fields{
        .value = entry,
        .instruction = shown.source->instruction,
        .chain = shown.source->chain,
        .delegate =
            by_name ? names_[shown.delegate_name] : static_cast<uint32_t>(value.delegate.number)};
    const unsigned layout = by_name ? layout_of::named_debug : layout_of::numbered_debug;
    const schema::table_layout with_name = schema::layouts[layout].with_link(
        schema::debug_field::name, offsetof(schema::debug_event, name));
    writer_.debug(shown.name == 0 ? schema::shared_shape(layout) : writer_.own_shape(with_name),
                  fields, names_[shown.name]);
  }

  void write_content(const value_detail& value) {
    switch (value.kind) {
      case value_kind::null: break;
      case value_kind::integer:
      case value_kind::boolean: writer_.scalar(static_cast<uint64_t>(value.integer)); break;
      case value_kind::float32:
        writer_.scalar(std::bit_cast<uint32_t>(static_cast<float>(value.real)));
        break;
      case value_kind::float64: writer_.scalar(std::bit_cast<uint64_t>(value.real)); break;
      case value_kind::tensor:
      case value_kind::tensor_list:
        for (const tensor& item : value.tensors) {
          if (value.kind == value_kind::tensor_list) writer_.list_element();
          write_tensor(item);
        }
    }
  }

  void write_tensor(const tensor& item) {
    const size_t rank = item.sizes.size();
    writer_.tensor(item.type, rank,
                   item.data.empty() ? -1 : static_cast<int64_t>(tensors_.offset(item)));
    for (const std::vector<int64_t>* extents : {&item.sizes, &item.strides}) {
      writer_.begin_extents(rank);
      for (const int64_t number : *extents) writer_.extent(number);
    }
  }

  const shown_tables& tables_;
  byte_view entries_;
  debug_buffer& tensors_;
  std::vector<schema::link> names_;  // positions
  schema::table_writer writer_{};
};

}  // namespace

void write_etdump(std::span<const trace> traces, shown_tables& tables, const byte_consumer& dump,
                  const byte_consumer& tensors) {
  debug_buffer buffer;
  supplement_builder supplement(tables, buffer);
  for (const trace& source : traces) supplement.add(source);
  dump_writer(tables, supplement.entries(), buffer).write(dump);
  buffer.write(tensors);
}

}  // namespace flatring::host
