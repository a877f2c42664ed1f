// SPDX-License-Identifier: MIT
#include "formats/text/long_log.hpp"

#include <string_view>

namespace flatring::host {

void long_log::feed(byte_view log) {
  constexpr size_t longest_log_line = 1 << 20;
  held_.insert(held_.end(), log.begin(), log.end());
  const size_t whole = as_text(held_).rfind('\n') + 1;
  take_lines(held_.size() - whole > longest_log_line ? held_.size() : whole);
  hand_over();
}

void long_log::finish() {
  take_lines(held_.size());
  joiner_.finish();
  hand_over();
}

void long_log::take_lines(size_t size) {
  using namespace std::string_view_literals;
  const byte_view lines = byte_view(held_).first(size);
  for (const std::string_view mark :
       {as_text(detail::frame_marker), "flatRING"sv, "(no spans)"sv}) {
    has_other_pieces_ |= as_text(lines).find(mark) != std::string_view::npos;
  }
  finder_.feed(lines, [&](const logged_line& item) {
    id_ = id_.value_or(item.line.id);
    has_other_pieces_ |= id_ != item.line.id;
    if (id_ == item.line.id) joiner_.add(item);
  });
  held_.erase(held_.begin(), held_.begin() + static_cast<ptrdiff_t>(size));
}

void long_log::hand_over() {
  for (text_dump& ended : joiner_.take_dumps()) {
    output_(std::move(ended.content.bytes), std::move(ended.warnings));
  }
  output_(joiner_.take_bytes(), std::nullopt);
  limit_ = dump_list(max_hole_bytes);
}

}  // namespace flatring::host
