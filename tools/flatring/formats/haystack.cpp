// SPDX-License-Identifier: MIT
#include "formats/haystack.hpp"

#include <algorithm>
#include <iterator>

#include "support/error.hpp"

namespace flatring::host {

void refuse_too_many_pieces() { throw error("it holds more than {} traces; split it", max_pieces); }

piece& haystack::attempt(const std::string& kind, byte_range range,
                         const std::function<trace()>& read) {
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
    added.content = std::make_unique<trace>(read());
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

std::vector<piece> haystack::take_pieces() {
  std::ranges::stable_sort(pieces, {}, [](const piece& item) { return item.range.offset; });
  for (piece& item : pieces) item.may_be_stale = in_memory && rivals > 1;
  std::ranges::move(spelled_pieces, std::back_inserter(pieces));
  return std::move(pieces);
}

}  // namespace flatring::host
