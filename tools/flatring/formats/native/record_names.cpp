// SPDX-License-Identifier: MIT
#include "formats/native/record_names.hpp"

#include <algorithm>
#include <flatring/format/walk.hpp>
#include <vector>

namespace flatring::host {

void record_names::add_catalog(byte_view entries, uint32_t offset) {
  std::vector<uint32_t> aligned(entries.size() / 4 + 1);
  std::ranges::copy(entries, detail::at_offset<uint8_t>(aligned.data()));
  const auto add_entry = [&](uint32_t at, detail::entry_head head, const void* /*payload*/) {
    const byte_view payload = entries.subspan(at + sizeof head, head.bytes);
    const auto text_from = [&](size_t start) {
      return as_text(payload.subspan(start, payload.size() - start - 1));
    };
    if (head.kind == detail::entry_kind::name && !payload.empty()) {
      texts_[offset + at + 1] = text_from(0);
    } else if (head.kind == detail::entry_kind::literal && payload.size() > 4) {
      add_literal(load<detail::name_ref>(payload), text_from(4));
    } else if (head.kind == detail::entry_kind::description &&
               payload.size() >= sizeof(detail::description)) {
      descriptions_[offset + at] = load<detail::description>(payload);
    }
  };
  detail::for_each_entry(aligned.data(), static_cast<uint32_t>(entries.size()), add_entry);
}

}  // namespace flatring::host
