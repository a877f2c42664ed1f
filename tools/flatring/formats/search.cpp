// SPDX-License-Identifier: MIT
#include "formats/search.hpp"

#include <algorithm>
#include <utility>

#include "formats/search_bytes.hpp"
#include "formats/text/text_form.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

[[noreturn]] void refuse(byte_view file, const std::vector<text_dump>& dumps) {
  const std::string_view text = as_text(file);
  if (text.empty()) throw error("it is empty; check that the firmware wrote the trace");
  if (text.starts_with("\177ELF")) {
    throw error("it is an ELF file, not a capture; give it with --elf, beside a RAM image");
  }
  if (text.size() >= 8 && text.substr(4, 3) == "ET1") {
    throw error("it is an ExecuTorch model, not a capture; give it with --pte, beside a trace");
  }
  if (text.starts_with("\x1f\x8b") || text.starts_with("PK\3\4")) {
    throw error("it is compressed; unpack it first");
  }
  const auto largest = std::ranges::max_element(
      dumps, {}, [](const text_dump& item) { return item.content.bytes.size(); });
  if (largest != dumps.end() && largest->content.bytes.size() >= 64) {
    throw error(
        "the {} bytes in {} from line {} hold no trace; check that they include the start of its "
        "memory",
        largest->content.bytes.size(), largest->content.form, largest->content.line);
  }
  throw error(
      "no trace found in its {} bytes: it is truncated, or not an ETDump, stream, RAM image or "
      "database, nor a log of one; capture it again",
      file.size());
}

}  // namespace

std::vector<finding> search_capture(byte_view file, const search_options& options) {
  std::vector<finding> found;
  search_bytes({file}, options, found);
  // Splitting a large binary file into lines would take longer than reading its trace.
  const bool binary = std::ranges::any_of(
      found, [](const finding& item) { return item.content || item.other_build; });
  std::vector<text_dump> dumps;
  if (!binary || as_text(file).find(detail::line_marker) != std::string_view::npos) {
    dumps = decode_text_form(file, options.implied_limit);
  }
  if (!binary) {
    for (dump& item : decode_text(file, options.implied_limit))
      dumps.push_back({std::move(item), {}});
  }
  std::ranges::stable_sort(dumps, {}, [](const text_dump& item) { return item.content.line; });
  for (const text_dump& item : dumps) {
    search_bytes({item.content.bytes, &item.content, item.warnings}, options, found);
  }
  if (found.empty()) refuse(file, dumps);
  return found;
}

}  // namespace flatring::host
