// SPDX-License-Identifier: MIT
//
// What the readers of an ETDump's tables and of its supplement share.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/native/tracer_piece.hpp"
#include "model/trace.hpp"

namespace flatring::host {

// FlatBuffers offsets are signed 32-bit numbers.
inline constexpr size_t max_dump_bytes = INT32_MAX - 1;

[[noreturn]] void refuse_damaged(std::string_view cause);

// A dump that a device wrote is a piece of its boot. Any other holds one finished trace or more.
struct etdump_content {
  std::optional<tracer_piece> records;
  std::vector<trace> traces;
  uint64_t attached_bytes = 0;  // how far its tensors reach into the bytes that follow it
};

// The product of the sizes. Refuses a shape that no tensor can have.
uint64_t checked_element_count(const tensor& item);

// One dump's debug buffer, and its size limit. Offsets may be shared, so a small file can describe
// a huge trace: all that is read is charged, at its stored size, against a multiple of the input's.
class etdump_input {
 public:
  // `following` comes after the dump in its file: the debug buffer, if one sink took both.
  etdump_input(size_t dump_bytes, std::optional<byte_view> debug_buffer, byte_view following);

  void charge(uint64_t bytes);

  // Nothing where the debug buffer does not hold them, or holds others.
  std::optional<byte_view> tensor_bytes(uint64_t offset, uint64_t bytes);

  // Copies a tensor's bytes, or marks it unavailable and returns false.
  bool fill_tensor(tensor& item, uint64_t offset, uint64_t bytes);

  // Takes the bytes after the dump as the firmware's own debug buffer, for which the dump has no
  // checksums, if no other is given and they look like one that holds these tensors.
  bool adopt_following(std::vector<byte_range> external_tensors);

  // What to do about a tensor that was not found.
  const char* advice() const;

  // Of those that were not found since the last call.
  void warn_about_missing_tensors(trace& target);

  std::optional<byte_view> tensors;
  size_t table_events = 0;
  bool checked = false;         // a checksum has covered all that was read, tensors included
  uint64_t attached_bytes = 0;  // of those that follow, up to the last that a tensor came from
  std::map<std::pair<uint32_t, uint32_t>, uint32_t> checksums;  // by offset and size

 private:
  byte_view following_;
  bool adopted_ = false;
  uint64_t table_budget_;
  uint64_t tensor_budget_;
  size_t missing_tensors_ = 0;
};

// A ProfileEvent. The views point into the dump.
struct table_span {
  std::string_view name;
  std::string_view delegate_name;
  int32_t delegate_number = -1;
  int32_t chain = 0;
  int32_t instruction = -1;
  uint64_t start = 0;
  uint64_t end = 0;
  byte_view metadata;
};

// Adds spans to a trace, as they read where nothing else is known of them.
class span_builder {
 public:
  span_builder(trace& target, etdump_input& input) : target_(target), input_(input) {}

  // `text` points into the dump.
  string_id intern(std::string_view text);
  void add(const table_span& span, uint32_t run);

 private:
  trace& target_;
  etdump_input& input_;
  std::array<std::pair<const char*, string_id>, 1021> recent_{};
  std::unordered_map<const char*, string_id> long_strings_;
  delegate_pool delegates_;
};

// Leaves the times alone where none went backwards, or where the clock is wider than 32 bits.
void undo_counter_wraps(trace& target);

}  // namespace flatring::host
