// SPDX-License-Identifier: MIT
#include "formats/harm.hpp"

#include <algorithm>
#include <memory>
#include <string_view>
#include <tuple>
#include <utility>

#include "formats/registry.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

bool is_unchecked_image(const piece& item) {
  return item.records && item.records->format == trace_format::ram_image && !item.health().checked;
}

struct reading_quality {
  bool readable = false;
  uint64_t verified_events = 0;  // not those of an unchecked image, which any bytes can spell
  uint64_t flaws = 0;

  explicit reading_quality(const std::vector<piece>& pieces) {
    for (const piece& item : pieces) {
      flaws += item.readable() ? item.health().damaged.size() : 1;
      readable = readable || item.readable();
      if (item.readable() && !is_unchecked_image(item)) {
        verified_events +=
            item.content ? item.content->events.size() : item.records->count_events();
      }
    }
  }

  auto rank() const { return std::tuple(readable, verified_events, UINT64_MAX - flaws); }
};

// How many LFs have a CR before them; 0 as soon as more than a few have none. The few may be in a
// banner that the host's own program wrote.
size_t count_added_returns(std::string_view text) {
  size_t paired = 0;
  size_t bare = 0;
  for (size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1)) {
    ++(at != 0 && text[at - 1] == '\r' ? paired : bare);
    if (bare > paired + 16) return 0;
  }
  return paired > bare ? paired : 0;
}

// A CR in the last page moves only the records after it, which then still look like records.
bool image_shows_returns(std::string_view text, const piece& item) {
  // One that text spells out has bytes of its own, which `owners` keeps.
  if (!is_unchecked_image(item) || item.records->owners.back() != nullptr) return false;
  const std::string_view image = text.substr(0, item.range.end()).substr(item.range.offset);
  const size_t returns = count_added_returns(image);
  return returns != 0 && returns == static_cast<size_t>(std::ranges::count(image, '\n')) &&
         (returns > 2 || text.size() == image.size() + count_added_returns(text));
}

bool holds_any(std::string_view text, std::initializer_list<std::string_view> marks) {
  return std::ranges::any_of(marks, [&](auto mark) { return text.find(mark) != text.npos; });
}

}  // namespace

bool reads_better(const std::vector<piece>& one, const std::vector<piece>& other) {
  return reading_quality(one).rank() > reading_quality(other).rank();
}

void undo_added_returns(byte_view file, const search_options& options, std::vector<piece>& found) {
  const std::string_view text = as_text(file);
  const haystack as_is(file, options);
  if (count_added_returns(text) == 0 || !(may_hold_native(as_is) || may_hold_etdump(as_is))) return;
  const auto original = std::make_shared<byte_buffer>();
  original->reserve(file.size());
  for (size_t at = 0; at != file.size(); ++at) {
    if (!text.substr(at).starts_with("\r\n")) original->push_back(file[at]);
  }
  haystack restored(*original, options);
  std::vector<piece> pieces = search_formats(restored);
  const bool better = reads_better(pieces, found);
  const auto shows_returns = [&](const piece& item) { return image_shows_returns(text, item); };
  if (better ? std::ranges::any_of(pieces, is_unchecked_image)
             : std::ranges::any_of(found, shows_returns)) {
    throw error(
        "a console or a text-mode file turned each LF into CR LF, and this RAM image has no "
        "checksum to prove a repair; save it in binary mode, or print it through text_sink");
  }
  if (!better) return;
  found = std::move(pieces);
  for (piece& item : found) {
    if (item.records) item.records->owners.push_back(original);
  }
  options.watcher->warn(
      "A console or a text-mode file turned each LF into CR LF. That is undone, and byte offsets "
      "count without the CRs.");
}

void refuse_if_harmed(byte_view file) {
  using namespace std::string_view_literals;
  const std::string_view text = as_text(file);
  if (text.starts_with("version https://git-lfs")) {
    throw error("it is a Git LFS pointer, not the file itself; run `git lfs pull`");
  }
  // The marks of a frame, an image and an ETDump, each with the binary bytes that follow it.
  if (text.starts_with("\xFF\xFE") &&
      holds_any(text, {"f\0r\0\1\0"sv, "f\0r\0\2\0"sv, "R\0I\0N\0G\0\1\0"sv, "R\0I\0N\0G\0\2\0"sv,
                       "\0\0\0\0E\0D\0000\0000\0"sv})) {
    throw error(
        "it is binary data saved as UTF-16 text, as by `>` in Windows PowerShell 5, which cannot "
        "be undone; record with `flatring listen -o FILE`, or redirect in cmd or PowerShell 7.4");
  }
  if (text.find('\0') == text.npos &&
      holds_any(text, {"\372fr", "flatRING\1", "flatRING\2", "ED00\xF8", "ED00\x14"})) {
    throw error(
        "it is binary data without its zero bytes, which a terminal's log drops, as minicom's "
        "does; record with `flatring listen`, or print through text_sink");
  }
  if (holds_any(text, {"\xEF\xBF\xBD"
                       "fr",
                       "\xC3\xBA"
                       "fr\1",
                       "\xC3\xBA"
                       "fr\2"}) ||
      (holds_any(text, {"flatRING", "\0ED00"sv}) &&
       holds_any(text, {"\xEF\xBF\xBD\xEF\xBF\xBD"}))) {
    throw error(
        "it is binary data that was decoded and saved as UTF-8 text; record with "
        "`flatring listen`, or print through text_sink");
  }
}

}  // namespace flatring::host
