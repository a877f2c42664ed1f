// SPDX-License-Identifier: MIT
//
// Searches the bytes that a log or a listing spells out.
#include <algorithm>
#include <array>
#include <memory>

#include "formats/harm.hpp"
#include "formats/registry.hpp"
#include "formats/text/dump.hpp"
#include "formats/text/json_log.hpp"
#include "formats/text/lines.hpp"
#include "formats/text/scan.hpp"
#include "formats/text/text_form.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

bool has_binary_trace(const haystack& input) {
  return std::ranges::any_of(input.pieces,
                             [](const piece& item) { return item.readable() || item.other_build; });
}

// Where the text leaves the order of its bytes open, the trace in them settles it.
std::vector<piece> search_dump(const std::shared_ptr<dump>& content,
                               const search_options& options) {
  byte_buffer other_bytes = std::move(content->other_reading);
  haystack first(content, options);
  std::vector<piece> pieces = search_formats(first);
  if (other_bytes.empty()) return pieces;
  const auto other = std::make_shared<dump>(*content);
  other->bytes = std::move(other_bytes);
  haystack second(other, options);
  std::vector<piece> others = search_formats(second);
  return reads_better(others, pieces) ? std::move(others) : std::move(pieces);
}

}  // namespace

// Splitting a large binary file into lines would take longer than reading its trace.
bool may_hold_text(const haystack& input) {
  return input.decoded == nullptr &&
         (!has_binary_trace(input) ||
          as_text(input.bytes).find(detail::line_marker) != std::string_view::npos);
}

void search_text(haystack& input) {
  const std::optional<std::string> unwrapped = unwrap_json_log(input.bytes);
  const byte_view log = unwrapped ? as_bytes(*unwrapped) : input.bytes;
  std::vector<text_dump> dumps = decode_text_form(log, input.options.implied_limit);
  if (!has_binary_trace(input)) {
    const bool wrapped = std::ranges::any_of(dumps, &text_dump::wrapped);
    for (dump& item : decode_text(log, input.options.implied_limit)) {
      // The parts of wrapped lines look like base64 of their own, and may hold whole frames.
      if (wrapped && item.form == "base64" && !begins_etdump(item.bytes)) continue;
      dumps.push_back({std::move(item), {}});
    }
  }
  std::ranges::stable_sort(dumps, {}, [](const text_dump& item) { return item.content.line; });

  size_t largest = 63;  // less is no attempt at a trace
  for (text_dump& found : dumps) {
    const std::vector<std::string>& warnings = found.warnings;
    const auto spelled = std::make_shared<dump>(std::move(found.content));
    const dump& content = *spelled;
    for (piece& item : search_dump(spelled, input.options)) {
      for (const std::string& sentence : warnings) {
        if (item.readable()) item.health().warnings.push_back(sentence);
        if (!item.readable()) item.problem += ". " + sentence;
      }
      input.spelled_pieces.push_back(std::move(item));
    }
    if (input.pieces.size() + input.spelled_pieces.size() > max_pieces) refuse_too_many_pieces();
    if (content.bytes.size() <= largest) continue;
    largest = content.bytes.size();
    input.why_empty = fmt::format(
        "the {} bytes in {} from line {} hold no trace; check that they include the start of its "
        "memory",
        largest, content.form, content.line);
  }
}

std::vector<dump> decode_text(byte_view text, uint64_t implied_limit) {
  dump_list results(implied_limit);
  const auto base64 = make_base64_reader(results);
  const auto listing = make_listing_reader(results);
  const auto array = make_array_reader(results);
  const std::array readers = {base64.get(), listing.get(), array.get()};
  line_reader lines(text);
  while (const auto line = lines.next()) {
    const bool lines_were_lost = line->ends_with("messages dropped ---");  // Zephyr
    for (const auto& reader : readers) {
      if (lines_were_lost) reader->interrupt();
      reader->read(*line, lines.number());
    }
  }
  for (const auto& reader : readers) reader->finish();
  std::vector<dump> dumps = results.take();
  std::ranges::stable_sort(dumps, {}, &dump::line);
  return dumps;
}

}  // namespace flatring::host
