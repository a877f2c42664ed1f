// SPDX-License-Identifier: MIT
#include "formats/etdump/read.hpp"

#include "formats/etdump/etdump_generated.h"

#include <algorithm>
#include <flatring/format/checksum.hpp>
#include <flatring/format/supplement.hpp>

#include "formats/etdump/input.hpp"
#include "formats/etdump/supplement.hpp"
#include "platform/memory.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

constexpr size_t prefix_bytes = 4;
constexpr size_t header_bytes = 12;
constexpr size_t max_rank = 64;
constexpr size_t smallest_table_bytes = 4;
constexpr size_t smallest_entry_bytes = 16;

template <class Element>
size_t size_of(const flatbuffers::Vector<Element>* vector) {
  return vector == nullptr ? 0 : vector->size();
}

// Calls visit(table) for each table of a vector that may be absent.
template <class Table, class Visit>
void for_each_table(const flatbuffers::Vector<flatbuffers::Offset<Table>>* tables, Visit visit) {
  if (tables == nullptr) return;
  for (const Table* table : *tables) visit(*table);
}

// The verifier checks the alignment of a vector's length, not of its elements.
std::vector<int64_t> read_extents(const flatbuffers::Vector<int64_t>* stored) {
  if (size_of(stored) > max_rank) {
    throw error("a tensor has rank {}, past the limit of {}; the ETDump is probably damaged",
                stored->size(), max_rank);
  }
  std::vector<int64_t> extents(size_of(stored));
  if (!extents.empty()) std::memcpy(extents.data(), stored->Data(), extents.size() * 8);
  return extents;
}

std::string_view text_of(const flatbuffers::String* text) {
  return text == nullptr ? std::string_view() : text->string_view();
}

table_span span_of(const etdump_schema::ProfileEvent& stored) {
  const auto* metadata = stored.delegate_debug_metadata();
  return {text_of(stored.name()),
          text_of(stored.delegate_debug_id_str()),
          stored.delegate_debug_id_int(),
          stored.chain_index(),
          stored.instruction_id(),
          stored.start_time(),
          stored.end_time(),
          metadata == nullptr ? byte_view() : byte_view(metadata->data(), metadata->size())};
}

// Steps through the events of a verified dump, across its runs.
class event_cursor final : public table_source {
 public:
  explicit event_cursor(const etdump_schema::ETDump& dump) : runs_(dump.run_data()) {}

  void skip() override { next(); }

  table_span next_span() override {
    const etdump_schema::ProfileEvent* span = next().profile_event();
    if (span == nullptr) refuse_damaged("its supplement expects a span where there is none");
    return span_of(*span);
  }

 private:
  const etdump_schema::Event& next() {
    while (position_ == size_of(events_)) {
      if (run_ == size_of(runs_)) refuse_damaged("its supplement expects more events");
      events_ = runs_->Get(run_++)->events();
      position_ = 0;
    }
    return *events_->Get(position_++);
  }

  const flatbuffers::Vector<flatbuffers::Offset<etdump_schema::RunData>>* runs_;
  const flatbuffers::Vector<flatbuffers::Offset<etdump_schema::Event>>* events_ = nullptr;
  flatbuffers::uoffset_t run_ = 0;
  flatbuffers::uoffset_t position_ = 0;
};

// Turns the tables of a verified dump that has no supplement into events.
class table_reader {
 public:
  table_reader(trace& target, etdump_input& input)
      : target_(target), input_(input), spans_(target, input) {}

  void read(const etdump_schema::ETDump& dump) {
    reserve_large(target_.events, input_.table_events);
    for_each_table(dump.run_data(), [&](const etdump_schema::RunData& block) { read_run(block); });
    read_raw_tensors();
    input_.warn_about_missing_tensors(target_);
    if (empty_events_ == 0) return;
    target_.health.warnings.push_back(fmt::format(
        "Skipped {}: empty, or of a kind that is unknown.", counted(empty_events_, "event")));
  }

 private:
  // A tensor of unknown dtype: trace::values[value].tensors[index] starts at `offset`.
  struct raw_tensor {
    size_t value;
    size_t index;
    uint64_t offset;
  };

  string_id intern(const flatbuffers::String* text) { return spans_.intern(text_of(text)); }
  uint32_t current_run() const { return static_cast<uint32_t>(target_.runs.size() - 1); }

  void read_run(const etdump_schema::RunData& block) {
    run& current = target_.runs.emplace_back();
    current.number = target_.runs.size() - 1;
    current.name = intern(block.name());
    current.bundled_input = block.bundled_input_index();
    for_each_table(block.allocators(), [&](const etdump_schema::Allocator& allocator) {
      current.allocators.push_back(intern(allocator.name()));
    });
    for_each_table(block.events(), [&](const etdump_schema::Event& entry) {
      const auto* span = entry.profile_event();
      const auto* allocation = entry.allocation_event();
      const auto* value = entry.debug_event();
      if (span != nullptr) spans_.add(span_of(*span), current_run());
      if (allocation != nullptr) read_allocation(*allocation);
      if (value != nullptr) read_value(*value);
      if (span == nullptr && allocation == nullptr && value == nullptr) ++empty_events_;
    });
  }

  event untimed_event(event_kind kind) const {
    event item;
    item.kind = kind;
    item.run = current_run();
    item.timed = false;
    return item;
  }

  void read_allocation(const etdump_schema::AllocationEvent& allocation) {
    event item = untimed_event(event_kind::allocation);
    allocation_detail content;
    content.allocator = allocation.allocator_id();
    content.size = allocation.allocation_size();
    const std::vector<string_id>& names = target_.runs.back().allocators;
    const size_t index = static_cast<size_t>(content.allocator) - 1;
    if (index < names.size()) item.name = names[index];
    target_.add(item, target_.allocations, content);
  }

  void read_value(const etdump_schema::DebugEvent& debug) {
    input_.charge(smallest_entry_bytes);
    event item = untimed_event(event_kind::value);
    item.name = intern(debug.name());
    item.chain = static_cast<int32_t>(debug.chain_index());
    item.instruction = debug.instruction_id();
    value_detail content;
    content.delegate = {debug.delegate_debug_id_int(), intern(debug.delegate_debug_id_str())};
    if (debug.debug_entry() != nullptr) read_content(*debug.debug_entry(), content);
    target_.add(item, target_.values, std::move(content));
  }

  void read_content(const etdump_schema::Value& value, value_detail& content) {
    const auto scalar = [](const auto* table) { return table == nullptr ? 0 : table->value(); };
    content.output = scalar(value.output()) != 0;
    switch (value.type()) {
      case etdump_schema::ValueType::Int:
        content.kind = value_kind::integer;
        content.integer = scalar(value.int_value());
        break;
      case etdump_schema::ValueType::Bool:
        content.kind = value_kind::boolean;
        content.integer = scalar(value.bool_value());
        break;
      case etdump_schema::ValueType::Float:
        content.kind = value_kind::float32;
        content.real = scalar(value.float_value());
        break;
      case etdump_schema::ValueType::Double:
        content.kind = value_kind::float64;
        content.real = scalar(value.double_value());
        break;
      case etdump_schema::ValueType::Tensor:
        if (value.tensor() == nullptr) refuse_damaged("a tensor value has no tensor");
        content.kind = value_kind::tensor;
        read_tensor(*value.tensor(), content);
        break;
      case etdump_schema::ValueType::TensorList:
        content.kind = value_kind::tensor_list;
        if (value.tensor_list() == nullptr) break;
        for_each_table(value.tensor_list()->tensors(),
                       [&](const etdump_schema::Tensor& stored) { read_tensor(stored, content); });
        break;
      default: break;
    }
  }

  void read_tensor(const etdump_schema::Tensor& stored, value_detail& content) {
    tensor& result = content.tensors.emplace_back();
    result.type = static_cast<dtype>(stored.scalar_type());
    result.sizes = read_extents(stored.sizes());
    result.strides = read_extents(stored.strides());
    input_.charge(smallest_entry_bytes * (2 + result.sizes.size()));
    const uint64_t count = checked_element_count(result);
    if (count == 0) return;
    if (stored.offset() < 0) {
      result.contents = tensor_contents::dropped;
      return;
    }
    const auto offset = static_cast<uint64_t>(stored.offset());
    const uint64_t bytes = count * detail::element_bytes(result.type);
    if (!input_.fill_tensor(result, offset, bytes)) return;
    tensor_offsets_.push_back(offset);
    if (bytes == 0) {
      raw_tensors_.push_back({target_.values.size(), content.tensors.size() - 1, offset});
    }
  }

  // With no element size, a tensor's bytes are taken to reach up to the next tensor's.
  void read_raw_tensors() {
    if (raw_tensors_.empty()) return;
    tensor_offsets_.push_back(input_.tensors->size());
    std::ranges::sort(tensor_offsets_);
    for (const raw_tensor& raw : raw_tensors_) {
      const uint64_t end = *std::ranges::upper_bound(tensor_offsets_, raw.offset);
      input_.fill_tensor(target_.values[raw.value].tensors[raw.index], raw.offset,
                         end - raw.offset);
    }
  }

  trace& target_;
  etdump_input& input_;
  span_builder spans_;
  std::vector<uint64_t> tensor_offsets_;
  std::vector<raw_tensor> raw_tensors_;
  size_t empty_events_ = 0;
};

// The dump alone, without what follows it.
byte_view cut_out(byte_view bytes) {
  if (bytes.empty()) throw error("the file is empty; check that the firmware wrote the dump");
  const std::optional<size_t> size = etdump_size(bytes);
  if (!size && bytes.size() < header_bytes) {
    throw error("{} bytes are too few for an ETDump; it is truncated, or another kind of file",
                bytes.size());
  }
  if (!size) throw error("not an ETDump: it does not begin with a size, an offset and ED00");
  if (*size > max_dump_bytes) {
    throw error("the ETDump is damaged or too large: it claims {} bytes and the limit is 2 GiB",
                *size);
  }
  if (*size > bytes.size()) {
    throw error("the ETDump is truncated: {} of its {} bytes are here; copy it again, whole",
                bytes.size(), *size);
  }
  return bytes.first(*size);
}

// True if the dump ends with a trailer. Refuses it if that has the checksum of other bytes.
bool verify_checksum(byte_view dump) {
  const std::string_view start(detail::at_offset<char>(detail::trailer_start),
                               sizeof detail::trailer_start);
  const byte_view summed = dump.first(dump.size() - sizeof(uint32_t));
  if (dump.size() % 4 != 0 || !as_text(summed).ends_with(start)) return false;
  if (detail::checksum_words(detail::checksum_seed, summed.data(), summed.size()) !=
      load<uint32_t>(dump, summed.size())) {
    refuse_damaged("its checksum does not match");
  }
  return true;
}

// Returns the supplement, which the schema does not know. Empty if there is none.
byte_view verify(byte_view dump) {
  constexpr flatbuffers::uoffset_t max_depth = 16;
  const auto max_tables = static_cast<flatbuffers::uoffset_t>(dump.size() / smallest_table_bytes);
  flatbuffers::Verifier verifier(dump.data(), dump.size(), max_depth, max_tables);
  if (!etdump_schema::VerifySizePrefixedETDumpBuffer(verifier)) {
    refuse_damaged(
        "an offset leads nowhere (ETDumpGen leaves such a file after a tensor of a dtype that it "
        "rejects, such as float16), or shared offsets pass the limit on tables");
  }
  constexpr flatbuffers::voffset_t field = 4 + 2 * detail::supplement_field;
  const auto& root = *flatbuffers::GetSizePrefixedRoot<flatbuffers::Table>(dump.data());
  const auto vector = [&] { return root.GetPointer<const flatbuffers::Vector<uint8_t>*>(field); };
  if (!root.VerifyOffset(verifier, field) || !verifier.VerifyVector(vector())) {
    refuse_damaged("its supplement lies outside it");
  }
  return vector() == nullptr ? byte_view() : byte_view(vector()->data(), vector()->size());
}

}  // namespace

std::optional<size_t> etdump_size(byte_view bytes) {
  if (bytes.size() < header_bytes ||
      as_text(bytes.subspan(8, 4)) != etdump_schema::ETDumpIdentifier()) {
    return std::nullopt;
  }
  const auto rest = load<uint32_t>(bytes);
  const auto root = load<uint32_t>(bytes, prefix_bytes);
  if (root % 4 != 0 || root < header_bytes - prefix_bytes || root >= rest) return std::nullopt;
  return prefix_bytes + size_t{rest};
}

std::optional<byte_range> find_etdump(byte_view bytes, size_t from) {
  constexpr size_t marker_at = 8;
  const std::string_view marker = etdump_schema::ETDumpIdentifier();
  const std::string_view text = as_text(bytes);
  for (size_t at = text.find(marker, from + marker_at); at != std::string_view::npos;
       at = text.find(marker, at + 1)) {
    const byte_view rest = bytes.subspan(at - marker_at);
    const std::optional<size_t> size = etdump_size(rest);
    // A stray "ED00", as in a text column, has neither the right size nor a root table nearby.
    if (size && (size == rest.size() || load<uint32_t>(rest, 4) <= UINT16_MAX))
      return byte_range{at - marker_at, *size};
  }
  return std::nullopt;
}

etdump_content read_etdump(byte_view bytes, std::optional<byte_view> tensors) {
  byte_view dump = cut_out(bytes);
  byte_buffer aligned;
  if (reinterpret_cast<uintptr_t>(dump.data()) % alignof(uint64_t) != 0) {
    aligned.assign(dump.begin(), dump.end());
    dump = aligned;
  }
  // The trailer and the supplement vouch for each other, so damage to one cannot hide both.
  const bool checked = verify_checksum(dump);
  const byte_view supplement = verify(dump);
  if (!checked && promises_trailer(supplement)) refuse_damaged("its checksum is missing");
  const etdump_schema::ETDump& root = *etdump_schema::GetSizePrefixedETDump(dump.data());
  // Its tensors come before the next dump. Without that bound, each dump would hash the whole log.
  byte_view following = bytes.subspan(dump.size());
  if (const auto next = find_etdump(following, 0)) following = following.first(next->offset);
  etdump_input input(dump.size(), tensors, following);
  input.checked = checked;
  for_each_table(root.run_data(), [&](const etdump_schema::RunData& block) {
    input.table_events += size_of(block.events());
    input.charge((1 + size_of(block.events())) * smallest_entry_bytes);
  });
  if (is_known_supplement(supplement)) {
    event_cursor cursor(root);
    etdump_content content = read_supplement(supplement, cursor, input);
    for (trace& item : content.traces) item.health.checked = item.health.checked && input.checked;
    return content;
  }
  std::vector<trace> traces(1);
  table_reader(traces[0], input).read(root);
  undo_counter_wraps(traces[0]);
  if (!supplement.empty()) {
    traces[0].health.warnings.emplace_back(
        "Slot 30 holds a supplement that this version cannot read, so the clock rate, losses and "
        "withheld events are unknown; update flatring.");
  }
  return {std::nullopt, std::move(traces)};
}

std::vector<trace> read_etdump_traces(byte_view bytes, std::optional<byte_view> tensors) {
  etdump_content content = read_etdump(bytes, tensors);
  if (content.records) content.traces.push_back(read_piece(std::move(*content.records)));
  return std::move(content.traces);
}

}  // namespace flatring::host
