// SPDX-License-Identifier: MIT
//
// Turns one record into one event of the trace model. formats/native/records.hpp supplies the
// context.
#pragma once

#include <array>
#include <cstdint>
#include <flatring/format/image.hpp>
#include <functional>
#include <optional>
#include <set>
#include <unordered_map>
#include <variant>

#include "formats/native/record_names.hpp"
#include "formats/native/task_numbers.hpp"
#include "model/trace.hpp"

namespace flatring::host {

// The bytes of a tensor that is `stored` or `external`, or else why there are none.
using tensor_lookup = std::variant<byte_view, tensor_contents>;
using tensor_source = std::function<tensor_lookup(const detail::tensor_descriptor&)>;

// Why a tracer's memory or stream does not hold a tensor.
inline tensor_contents absence_of(const detail::tensor_descriptor& tensor) {
  const bool external = (tensor.flags & detail::tensor_descriptor::external) != 0;
  return external ? tensor_contents::unavailable : tensor_contents::overwritten;
}

// Where a trace's records get their names and tensors. All of it must outlive the reading.
struct record_sources {
  const record_names& names;
  const literal_source* firmware = nullptr;
  tensor_source tensors;
};

class event_decoder {
 public:
  enum class outcome : uint8_t { added, unknown_kind, malformed };

  // Also fills target.system from the descriptions.
  event_decoder(trace& target, record_sources sources, const detail::image_layout& layout);

  // Takes the descriptions that it has not taken yet, in order. Unless `even_unnamed`, it stops at
  // one whose names have not come.
  void describe_new(bool even_unnamed);

  // Call it after the target's delegate details have moved.
  void forget_delegates() { delegates_ = {}; }

  task_numbers& tasks() { return tasks_; }

  string_id name(detail::name_ref ref) {
    const auto& [cached_ref, id] = recent_[ref * 0x9E3779B1U >> 22];
    return cached_ref == ref ? id : look_up(ref);
  }

  // Names that nothing gave a text for.
  size_t unknown_literals() const { return unknown_literals_; }
  size_t unknown_copies() const { return unknown_copies_; }
  bool met_refused_name() const { return names_.contains(detail::refused_name); }

  // `item` has the run, chain and task that the record found, and as its times the record's stamp.
  void add_delegate(event item, delegate_id id, byte_view metadata = {});
  outcome add(event item, byte_view record);

  delegate_id delegate(uint32_t identity, bool named) {
    return named ? delegate_id{-1, name(identity)} : delegate_id{static_cast<int32_t>(identity), 0};
  }

 private:
  string_id look_up(detail::name_ref ref);
  std::optional<std::string_view> text_in_firmware(detail::name_ref ref) const;
  void describe(const detail::description& item);
  uint32_t counter_id(string_id counter);
  uint32_t track_id(string_id track, uint16_t task);
  argument argument_at(byte_view record, size_t offset);
  counter_sample sample_at(byte_view record, size_t offset);

  void take_span(event& item, byte_view record, event_kind kind);
  // Each returns false, and adds nothing, where the record is malformed.
  bool add_long_span(event item, byte_view record);
  bool add_allocation(event item, byte_view record);
  bool add_instant(event item, byte_view record);
  bool add_delegate_span(event item, byte_view record);
  bool add_value(event item, byte_view record);
  std::optional<tensor> tensor_of(byte_view descriptor) const;
  bool add_region(event item, byte_view record);
  bool add_dispatch(event item, byte_view record);
  bool add_copy(event item, byte_view record);
  bool add_memory(event item, byte_view record);
  bool add_counter(event item, byte_view record);
  bool add_interrupt(event item, byte_view record);
  bool add_task_switch(event item, byte_view record);
  bool add_task_state(event item, byte_view record);
  bool add_fault(event item, byte_view record);

  trace& target_;
  record_sources sources_;
  std::optional<uint64_t> anchor_;
  unsigned pointer_bytes_;
  bool stamps_count_down_;
  task_numbers tasks_;
  std::array<std::pair<detail::name_ref, string_id>, 1024> recent_{};
  std::unordered_map<detail::name_ref, string_id> names_;
  delegate_pool delegates_;
  std::set<uint32_t> described_;  // by offset in the catalog
  std::unordered_map<string_id, uint32_t> counters_;
  std::unordered_map<string_id, uint32_t> tracks_;
  std::unordered_map<string_id, uint32_t> kernels_;
  size_t unknown_literals_ = 0;
  size_t unknown_copies_ = 0;
};

}  // namespace flatring::host
