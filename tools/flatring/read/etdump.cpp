// SPDX-License-Identifier: MIT
#include "read/etdump.hpp"

#include <etdump_generated.h>

#include <algorithm>
#include <unordered_map>

#include "read/etdump_wraps.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

namespace schema = etdump_schema;

constexpr size_t prefix_bytes = 4;
constexpr size_t header_bytes = 12;
constexpr size_t max_dump_bytes = FLATBUFFERS_MAX_BUFFER_SIZE - 1;
constexpr size_t max_rank = 64;
constexpr size_t smallest_table_bytes = 4;
constexpr size_t smallest_entry_bytes = 16;

[[noreturn]] void refuse_damaged(std::string_view cause) {
  throw error(
      "the ETDump is damaged: {}; copy it again, in binary mode (ETDumpGen also corrupts its "
      "output after a tensor of a dtype that it rejects, such as float16)",
      cause);
}

// Offsets may be shared, so a small file can describe a huge trace. Everything that is read is
// charged at its stored size against a multiple of the file's.
class budget {
 public:
  explicit budget(size_t input_bytes) : left_(uint64_t{4} * input_bytes + (1U << 20)) {}

  void charge(uint64_t bytes) {
    if (bytes > left_) {
      throw error(
          "the ETDump is damaged or past the size limit: shared offsets expand it to over 4 times "
          "its size; write it again without sharing");
    }
    left_ -= bytes;
  }

 private:
  uint64_t left_;
};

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

uint64_t element_count(const std::vector<int64_t>& sizes) {
  constexpr int64_t max_elements = int64_t{1} << 56;
  int64_t count = 1;
  for (const int64_t size : sizes) {
    if (size < 0) refuse_damaged("a tensor has a negative size");
    if (size != 0 && count > max_elements / size) refuse_damaged("a tensor is impossibly large");
    count *= size;
  }
  return static_cast<uint64_t>(count);
}

// Turns the tables of a verified dump into events.
class table_reader {
 public:
  table_reader(trace& target, size_t dump_bytes, std::optional<byte_view> tensors)
      : target_(target),
        tensors_(tensors),
        table_budget_(dump_bytes),
        tensor_budget_(tensors ? tensors->size() : 0) {}

  void read(const schema::ETDump& dump) {
    size_t events = 0;
    for_each_table(dump.run_data(),
                   [&](const schema::RunData& block) { events += size_of(block.events()); });
    table_budget_.charge((events + size_of(dump.run_data())) * smallest_entry_bytes);
    target_.events.reserve(events);
    for_each_table(dump.run_data(), [&](const schema::RunData& block) { read_run(block); });
    read_raw_tensors();
    warn_about_omissions();
  }

 private:
  // A tensor of unknown dtype: trace::values[value].tensors[index] starts at `offset`.
  struct raw_tensor {
    size_t value;
    size_t index;
    uint64_t offset;
  };

  // Our writers pool strings, so most are found by their address.
  string_id intern(const flatbuffers::String* text) {
    if (text == nullptr) return 0;
    auto& known = recent_[(reinterpret_cast<uintptr_t>(text) / 4) % recent_.size()];
    if (known.first == text) return known.second;
    if (text->size() <= short_string_bytes) {
      known = {text, target_.strings.intern(text->string_view())};
      return known.second;
    }
    const auto [entry, added] = long_strings_.try_emplace(text);
    if (added) {
      table_budget_.charge(text->size());
      entry->second = target_.strings.intern(text->string_view());
    }
    return entry->second;
  }

  void read_run(const schema::RunData& block) {
    run& current = target_.runs.emplace_back();
    current.number = target_.runs.size() - 1;
    current.name = intern(block.name());
    current.bundled_input = block.bundled_input_index();
    for_each_table(block.allocators(), [&](const schema::Allocator& allocator) {
      current.allocators.push_back(intern(allocator.name()));
    });
    for_each_table(block.events(), [&](const schema::Event& entry) {
      const auto* span = entry.profile_event();
      const auto* allocation = entry.allocation_event();
      const auto* value = entry.debug_event();
      if (span != nullptr) read_span(*span);
      if (allocation != nullptr) read_allocation(*allocation);
      if (value != nullptr) read_value(*value);
      if (span == nullptr && allocation == nullptr && value == nullptr) ++empty_events_;
    });
  }

  event new_event(event_kind kind) const {
    event item;
    item.kind = kind;
    item.run = static_cast<uint32_t>(target_.runs.size() - 1);
    item.timed = kind == event_kind::span;
    return item;
  }

  void read_span(const schema::ProfileEvent& span) {
    event item = new_event(event_kind::span);
    item.name = intern(span.name());
    item.chain = span.chain_index();
    item.instruction = span.instruction_id();
    item.start = span.start_time();
    item.end = span.end_time();
    const delegate_id id{span.delegate_debug_id_int(), intern(span.delegate_debug_id_str())};
    const auto* metadata = span.delegate_debug_metadata();
    if (id.is_set() || size_of(metadata) != 0) {
      item.kind = event_kind::delegate;
      item.given_times = true;
      item.detail = delegate_detail_for(id, metadata);
    }
    target_.events.push_back(item);
  }

  // Events without metadata share one detail for each id.
  uint32_t delegate_detail_for(delegate_id id, const flatbuffers::Vector<uint8_t>* metadata) {
    const auto next = static_cast<uint32_t>(target_.delegates.size());
    if (size_of(metadata) != 0) {
      table_budget_.charge(metadata->size());
      target_.delegates.push_back({id, {metadata->data(), metadata->data() + metadata->size()}});
      return next;
    }
    const uint64_t key = (uint64_t{id.text} << 32) | static_cast<uint32_t>(id.number);
    const auto [entry, added] = bare_delegates_.try_emplace(key, next);
    if (added) target_.delegates.push_back({id, {}});
    return entry->second;
  }

  void read_allocation(const schema::AllocationEvent& allocation) {
    event item = new_event(event_kind::allocation);
    allocation_detail content;
    content.allocator = allocation.allocator_id();
    content.size = allocation.allocation_size();
    const std::vector<string_id>& names = target_.runs.back().allocators;
    const size_t index = static_cast<size_t>(content.allocator) - 1;
    if (index < names.size()) item.name = names[index];
    target_.add(item, target_.allocations, content);
  }

  void read_value(const schema::DebugEvent& debug) {
    table_budget_.charge(smallest_entry_bytes);
    event item = new_event(event_kind::value);
    item.name = intern(debug.name());
    item.chain = static_cast<int32_t>(debug.chain_index());
    item.instruction = debug.instruction_id();
    value_detail content;
    content.delegate = {debug.delegate_debug_id_int(), intern(debug.delegate_debug_id_str())};
    if (debug.debug_entry() != nullptr) read_content(*debug.debug_entry(), content);
    target_.add(item, target_.values, std::move(content));
  }

  void read_content(const schema::Value& value, value_detail& content) {
    const auto scalar = [](const auto* table) { return table == nullptr ? 0 : table->value(); };
    content.output = scalar(value.output()) != 0;
    switch (value.type()) {
      case schema::ValueType::Int:
        content.kind = value_kind::integer;
        content.integer = scalar(value.int_value());
        break;
      case schema::ValueType::Bool:
        content.kind = value_kind::boolean;
        content.integer = scalar(value.bool_value());
        break;
      case schema::ValueType::Float:
        content.kind = value_kind::float32;
        content.real = scalar(value.float_value());
        break;
      case schema::ValueType::Double:
        content.kind = value_kind::float64;
        content.real = scalar(value.double_value());
        break;
      case schema::ValueType::Tensor:
        if (value.tensor() == nullptr) refuse_damaged("a tensor value has no tensor");
        content.kind = value_kind::tensor;
        read_tensor(*value.tensor(), content);
        break;
      case schema::ValueType::TensorList:
        content.kind = value_kind::tensor_list;
        if (value.tensor_list() == nullptr) break;
        for_each_table(value.tensor_list()->tensors(),
                       [&](const schema::Tensor& stored) { read_tensor(stored, content); });
        break;
      default: break;
    }
  }

  void read_tensor(const schema::Tensor& stored, value_detail& content) {
    tensor& result = content.tensors.emplace_back();
    result.type = static_cast<dtype>(stored.scalar_type());
    result.sizes = read_extents(stored.sizes());
    result.strides = read_extents(stored.strides());
    table_budget_.charge(smallest_entry_bytes * (2 + result.sizes.size()));
    if (result.strides.size() != result.sizes.size()) {
      refuse_damaged("a tensor's sizes and strides differ in number");
    }
    const uint64_t count = element_count(result.sizes);
    if (count == 0) return;
    const uint64_t bytes = count * detail::element_bytes(result.type);
    const auto offset = static_cast<uint64_t>(stored.offset());
    if (stored.offset() < 0) {
      result.contents = tensor_contents::dropped;
    } else if (!tensors_ || offset >= tensors_->size() || bytes > tensors_->size() - offset) {
      result.contents = tensor_contents::unavailable;
      ++unavailable_tensors_;
    } else {
      tensor_offsets_.push_back(offset);
      copy_bytes(result, offset, bytes);
      if (bytes == 0) {
        raw_tensors_.push_back({target_.values.size(), content.tensors.size() - 1, offset});
      }
    }
  }

  void copy_bytes(tensor& result, uint64_t offset, uint64_t bytes) {
    tensor_budget_.charge(bytes);
    result.data.assign(tensors_->data() + offset, tensors_->data() + offset + bytes);
  }

  // With no element size, a tensor's bytes are taken to reach up to the next tensor's.
  void read_raw_tensors() {
    if (raw_tensors_.empty()) return;
    tensor_offsets_.push_back(tensors_->size());
    std::ranges::sort(tensor_offsets_);
    for (const raw_tensor& raw : raw_tensors_) {
      const uint64_t end = *std::ranges::upper_bound(tensor_offsets_, raw.offset);
      copy_bytes(target_.values[raw.value].tensors[raw.index], raw.offset, end - raw.offset);
    }
  }

  void warn_about_omissions() {
    std::vector<std::string>& warnings = target_.health.warnings;
    if (empty_events_ != 0) {
      warnings.push_back(fmt::format(
          "{} event(s) are empty or of an unknown kind and were skipped.", empty_events_));
    }
    if (unavailable_tensors_ == 0) return;
    warnings.push_back(fmt::format("{} tensor(s) have no bytes: {}.", unavailable_tensors_,
                                   tensors_
                                       ? "the debug buffer is too short, or belongs to another dump"
                                       : "give the debug buffer with --tensors"));
  }

  static constexpr size_t short_string_bytes = 128;

  trace& target_;
  std::optional<byte_view> tensors_;
  budget table_budget_;
  budget tensor_budget_;
  std::array<std::pair<const void*, string_id>, 1021> recent_{};
  std::unordered_map<const void*, string_id> long_strings_;
  std::unordered_map<uint64_t, uint32_t> bare_delegates_;
  std::vector<uint64_t> tensor_offsets_;
  std::vector<raw_tensor> raw_tensors_;
  size_t empty_events_ = 0;
  size_t unavailable_tensors_ = 0;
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

void verify(byte_view dump) {
  constexpr flatbuffers::uoffset_t max_depth = 16;
  const auto max_tables = static_cast<flatbuffers::uoffset_t>(dump.size() / smallest_table_bytes);
  flatbuffers::Verifier verifier(dump.data(), dump.size(), max_depth, max_tables);
  if (!schema::VerifySizePrefixedETDumpBuffer(verifier)) {
    refuse_damaged("an offset leads nowhere, or shared offsets pass the limit on tables");
  }
}

}  // namespace

std::optional<size_t> etdump_size(byte_view bytes) {
  if (bytes.size() < header_bytes || as_text(bytes.subspan(8, 4)) != schema::ETDumpIdentifier()) {
    return std::nullopt;
  }
  const auto rest = load<uint32_t>(bytes);
  const auto root = load<uint32_t>(bytes, prefix_bytes);
  if (root % 4 != 0 || root < header_bytes - prefix_bytes || root >= rest) return std::nullopt;
  return prefix_bytes + size_t{rest};
}

trace read_etdump(byte_view dump, std::optional<byte_view> tensors) {
  dump = cut_out(dump);
  byte_buffer aligned;
  if (reinterpret_cast<uintptr_t>(dump.data()) % alignof(uint64_t) != 0) {
    aligned.assign(dump.begin(), dump.end());
    dump = aligned;
  }
  verify(dump);
  trace result;
  table_reader(result, dump.size(), tensors).read(*schema::GetSizePrefixedETDump(dump.data()));
  undo_counter_wraps(result);
  return result;
}

}  // namespace flatring::host
