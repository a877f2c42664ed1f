// SPDX-License-Identifier: MIT
#include "formats/haystack.hpp"

#include <algorithm>
#include <iterator>

#include "support/error.hpp"

namespace flatring::host {

void refuse_too_many_pieces() { throw error("it holds more than {} traces; split it", max_pieces); }

piece& haystack::attempt(const std::string& kind, byte_range range,
                         const std::function<finding()>& read) {
  if (pieces.size() == max_pieces) refuse_too_many_pieces();
  piece& added = pieces.emplace_back();
  added.description = kind;
  if (range.offset != 0 && (decoded == nullptr || !decoded->address)) {
    added.description += fmt::format(", at byte {}", range.offset);
  }
  if (decoded != nullptr) {
    added.description += fmt::format(", in {} from line {}", decoded->form, decoded->line);
  }
  added.range = {range.offset, present_size(range)};
  try {
    finding found = read();
    if (auto* records = std::get_if<tracer_piece>(&found)) {
      records->owners.push_back(decoded);
      added.records = std::make_unique<tracer_piece>(std::move(*records));
    } else {
      added.content = std::make_unique<trace>(std::get<trace>(std::move(found)));
    }
  } catch (const error& problem) {
    added.problem = problem.what();
  }
  return added;
}

void haystack::spend_patience(byte_range range) {
  if (present_size(range) > patience_) throw error("too many other traces overlap it; cut it out");
  patience_ -= present_size(range);
}

bool haystack::has_zeros(uint64_t start, uint64_t end) const {
  return start < end && as_text(bytes).substr(0, end).find('\0', start) != std::string_view::npos;
}

// A trace keeps only the first bytes of a long id.
bool haystack::is_other_build(byte_view build_id) const {
  return options.firmware != nullptr && !options.firmware->build_id.empty() &&
         !as_text(options.firmware->build_id).starts_with(as_text(build_id));
}

uint64_t haystack::present_size(byte_range range) const {
  return std::min<uint64_t>(range.size, bytes.size() - range.offset);
}

std::span<const byte_range> haystack::holes() const {
  return decoded != nullptr ? std::span(decoded->holes) : std::span<const byte_range>();
}

// True where only text lies between the pieces, and any images are of one tracer.
bool haystack::were_sent_one_by_one() const {
  std::optional<uint32_t> address;
  std::vector<byte_range> sent = passed_over;
  for (const piece& item : pieces) {
    sent.push_back({item.range.offset, item.range.size + item.attached_bytes});
    if (item.records == nullptr || item.records->format != trace_format::ram_image) continue;
    if (address.value_or(item.records->header.address) != item.records->header.address)
      return false;
    address = item.records->header.address;
  }
  std::ranges::sort(sent, {}, &byte_range::offset);
  uint64_t end = sent.empty() ? 0 : sent.front().offset;
  for (const byte_range& range : sent) {
    if (has_zeros(end, range.offset)) return false;
    end = std::max(end, range.end());
  }
  return true;
}

std::vector<piece> haystack::take_pieces() {
  std::ranges::stable_sort(pieces, {}, [](const piece& item) { return item.range.offset; });
  const bool share_a_memory = in_memory && rivals > 1 && !were_sent_one_by_one();
  for (piece& item : pieces) item.may_be_stale = share_a_memory;
  std::ranges::move(spelled_pieces, std::back_inserter(pieces));
  return std::move(pieces);
}

}  // namespace flatring::host
