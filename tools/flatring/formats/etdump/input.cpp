// SPDX-License-Identifier: MIT
#include "formats/etdump/input.hpp"

#include <algorithm>
#include <flatring/format/frames.hpp>
#include <flatring/format/supplement.hpp>
#include <functional>

#include "model/elements.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

constexpr size_t short_string_bytes = 128;

uint64_t budget_for(size_t input_bytes) { return uint64_t{4} * input_bytes + (1U << 20); }

void spend(uint64_t& budget, uint64_t bytes) {
  if (bytes > budget) {
    throw error(
        "the ETDump is damaged or past the size limit: shared offsets expand it to over 4 times "
        "its size; write it again without sharing");
  }
  budget -= bytes;
}

}  // namespace

void refuse_damaged(std::string_view cause) {
  throw error("the ETDump is damaged: {}; record or copy it again, in binary mode", cause);
}

uint64_t checked_element_count(const tensor& item) {
  if (item.strides.size() != item.sizes.size()) {
    refuse_damaged("a tensor's sizes and strides differ in number");
  }
  const uint64_t count = count_elements(item);
  if (count > uint64_t{1} << 56)
    refuse_damaged("a tensor has a negative size, or is impossibly large");
  return count;
}

etdump_input::etdump_input(size_t dump_bytes, std::optional<byte_view> debug_buffer,
                           byte_view following)
    : tensors(debug_buffer),
      following_(following),
      table_budget_(budget_for(dump_bytes)),
      tensor_budget_(budget_for(debug_buffer.value_or(byte_view()).size() + following.size())) {}

void etdump_input::charge(uint64_t bytes) { spend(table_budget_, bytes); }

std::optional<byte_view> etdump_input::tensor_bytes(uint64_t offset, uint64_t bytes) {
  const auto stated = checksums.find({static_cast<uint32_t>(offset), static_cast<uint32_t>(bytes)});
  const bool summed = stated != checksums.end();
  // What follows the dump need not be its debug buffer.
  for (const byte_view buffer :
       {tensors.value_or(byte_view()), summed || adopted_ ? following_ : byte_view()}) {
    if (offset >= buffer.size() || bytes > buffer.size() - offset) continue;
    spend(tensor_budget_, bytes);
    if (!summed || stated->second == detail::debug_buffer_checksum(&buffer[offset], bytes)) {
      checked = checked && summed;
      if (buffer.data() == following_.data()) {
        attached_bytes = std::max(attached_bytes, detail::round_up(offset + bytes, 8));
      }
      return buffer.subspan(offset, bytes);
    }
  }
  ++missing_tensors_;
  return std::nullopt;
}

bool etdump_input::adopt_following(std::vector<byte_range> external_tensors) {
  // ExecuTorch's sinks align each tensor to this, and fill up with zeros.
  constexpr uint64_t alignment = 64;
  const auto is_zero = [](uint8_t byte) { return byte == 0; };
  if (tensors || external_tensors.empty()) return false;
  std::ranges::sort(external_tensors, {}, &byte_range::offset);
  uint64_t end = 0;
  for (const byte_range& item : external_tensors) {
    if (item.end() > following_.size()) return false;
    if (end != 0 && item.offset > end && item.offset - end < alignment &&
        !std::ranges::all_of(following_.subspan(end, item.offset - end), is_zero)) {
      return false;
    }
    end = std::max(end, item.end());
  }
  // It is not a console's text, the unused end of the dump's own buffer, a stream or an image.
  const byte_view used = following_.first(end);
  const auto is_text = [](uint8_t byte) {
    return (byte >= ' ' && byte < 0x7F) || byte == '\n' || byte == '\r' || byte == '\t' ||
           byte == 0x1B;
  };
  constexpr size_t line_start = 12;
  const std::string_view magic(detail::at_offset<char>(detail::image_magic),
                               sizeof detail::image_magic);
  adopted_ = !std::ranges::all_of(used.first(std::min(used.size(), line_start)), is_text) &&
             std::ranges::adjacent_find(used, std::not_equal_to{}) != used.end() &&
             !as_text(used).starts_with(as_text(detail::frame_marker)) &&
             !as_text(used).starts_with(magic);
  if (adopted_) attached_bytes = following_.size();
  return adopted_;
}

const char* etdump_input::advice() const {
  return tensors
             ? "the debug buffer is too short, or belongs to another dump"
             : "give the debug buffer with --tensors, or write the dump with a sink for tensors";
}

bool etdump_input::fill_tensor(tensor& item, uint64_t offset, uint64_t bytes) {
  const std::optional<byte_view> found = tensor_bytes(offset, bytes);
  item.contents = found ? tensor_contents::whole : tensor_contents::unavailable;
  if (found) item.data.assign(found->begin(), found->end());
  return found.has_value();
}

void etdump_input::warn_about_missing_tensors(trace& target) {
  if (missing_tensors_ == 0) return;
  target.health.warnings.push_back(fmt::format(
      "No bytes for {}: {}.", counted(std::exchange(missing_tensors_, 0), "tensor"), advice()));
}

// Our writers pool strings, so most are found by their address. A long one is hashed only once.
string_id span_builder::intern(std::string_view text) {
  if (text.empty()) return 0;
  auto& known = recent_[(reinterpret_cast<uintptr_t>(text.data()) / 4) % recent_.size()];
  if (known.first == text.data()) return known.second;
  if (text.size() <= short_string_bytes) {
    known = {text.data(), target_.strings.intern(text)};
    return known.second;
  }
  const auto [entry, added] = long_strings_.try_emplace(text.data());
  if (added) {
    input_.charge(text.size());
    entry->second = target_.strings.intern(text);
  }
  return entry->second;
}

void span_builder::add(const table_span& span, uint32_t run) {
  event item;
  item.run = run;
  item.name = intern(span.name);
  item.chain = span.chain;
  item.instruction = span.instruction;
  item.start = span.start;
  item.end = span.end;
  const delegate_id id{span.delegate_number, intern(span.delegate_name)};
  if (id.is_set() || !span.metadata.empty()) {
    item.kind = event_kind::delegate;
    item.given_times = true;
    input_.charge(span.metadata.size());
    item.detail = delegates_.index_in(target_, id, span.metadata);
  }
  target_.events.push_back(item);
}

}  // namespace flatring::host
