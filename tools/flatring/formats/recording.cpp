// SPDX-License-Identifier: MIT
#include "formats/recording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "formats/text/text_form.hpp"
#include "support/units.hpp"

namespace flatring::host {

void recording::add(byte_view bytes) {
  unwritten_.insert(unwritten_.end(), bytes.begin(), bytes.end());
  binary_.feed(bytes);
  write_until(binary_.settled());
  if (watcher) watcher(0, bytes);

  constexpr size_t longer_than_a_line = 128;
  text_ += as_text(bytes);
  std::string_view rest = text_;
  size_t used = text_.size() - std::min(text_.size(), longer_than_a_line);
  while (const std::optional<text_line> line = take_text_line(rest)) {
    used = std::max(used, text_.size() - rest.size());
    ++lines_;
    if (line->kind != detail::line_kind::data) continue;
    const byte_view data(line->data.data(), line->size);
    in_text_.try_emplace(line->id, counts_).first->second.feed(data);
    if (watcher) watcher(line->id + 1U, data);
  }
  text_.erase(0, used);
}

void recording::finish() {
  binary_.finish();
  for (auto& [id, tally] : in_text_) tally.finish();
  write_until(counts_.frames == 0 ? bytes() : binary_.settled());
}

void recording::write_until(uint64_t offset) {
  const auto size = static_cast<ptrdiff_t>(offset - std::exchange(written_, offset));
  save_(byte_view(unwritten_.begin(), unwritten_.begin() + size));
  unwritten_.erase(unwritten_.begin(), unwritten_.begin() + size);
}

std::string recording::describe() const {
  std::string text = fmt::format("{}, {}, {}, {} lost", format_bytes(static_cast<double>(bytes())),
                                 counted(counts_.frames, "frame"), counted(counts_.events, "event"),
                                 grouped(counts_.lost_events));
  if (counts_.missing_frames != 0) text += ", " + counted(counts_.missing_frames, "bad frame");
  if (counts_.streams > 1) text += ", " + counted(counts_.streams, "stream");
  if (lines_ != 0) text += ", " + counted(lines_, "text line");
  return text;
}

}  // namespace flatring::host
