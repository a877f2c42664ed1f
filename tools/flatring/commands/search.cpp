// SPDX-License-Identifier: MIT
#include "commands/search.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "read/etdump.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

constexpr std::string_view etdump_marker = "ED00";
constexpr size_t etdump_marker_offset = 8;
constexpr size_t max_findings = 100'000;

// Bytes to search: the file itself, or a dump that its text spells out.
struct haystack {
  byte_view bytes;
  const dump* decoded = nullptr;

  std::span<const byte_range> holes() const {
    return decoded != nullptr ? std::span(decoded->holes) : std::span<const byte_range>();
  }

  // Such as " at 0x20000400 (memory listing from line 3)". Empty for the start of the file.
  std::string place(uint64_t offset) const {
    std::string text = offset == 0 ? "" : fmt::format(" at byte {}", offset);
    if (decoded == nullptr) return text;
    if (decoded->address) text = fmt::format(" at {:#x}", *decoded->address + offset);
    return fmt::format("{} ({} from line {})", text, decoded->form, decoded->line);
  }
};

// A stray "ED00", as in a text column, has neither the right size nor a root table nearby.
std::optional<size_t> claimed_etdump_size(byte_view bytes) {
  const std::optional<size_t> size = etdump_size(bytes);
  return size && (size == bytes.size() || load<uint32_t>(bytes, 4) <= UINT16_MAX) ? size
                                                                                  : std::nullopt;
}

// What a console puts between dumps, unlike what lies between them in memory.
bool is_console_text(byte_view bytes) { return std::ranges::find(bytes, 0) == bytes.end(); }

class searcher {
 public:
  explicit searcher(const search_options& options) : options_(options) {}

  void search(const haystack& input) {
    const size_t first = result_.findings.size();
    // Damaged look-alikes may overlap, and trying them all would take quadratic time.
    patience_ = 8 * uint64_t{input.bytes.size()};
    const bool in_memory = find_etdumps(input);
    if (in_memory && result_.findings.size() > first + 1) {
      for (finding& item : std::span(result_.findings).subspan(first)) item.may_be_stale = true;
    }
  }

  search_result& result() { return result_; }

 private:
  // Returns whether other data lies between them.
  bool find_etdumps(const haystack& input) {
    const std::string_view text = as_text(input.bytes);
    bool in_memory = false;
    size_t end_of_last = 0;
    size_t marker = text.find(etdump_marker, etdump_marker_offset);
    while (marker != std::string_view::npos) {
      const size_t offset = marker - etdump_marker_offset;
      const std::optional<size_t> size = claimed_etdump_size(input.bytes.subspan(offset));
      size_t resume = offset + 1;
      if (size && attempt("ETDump", input, {offset, *size}, [&] {
            return read_whole_etdump(input, {offset, *size});
          })) {
        in_memory = in_memory || (end_of_last != 0 && !is_console_text(input.bytes.subspan(
                                                          end_of_last, offset - end_of_last)));
        resume = end_of_last = offset + *size;
      }
      marker = text.find(etdump_marker, resume + etdump_marker_offset);
    }
    return in_memory;
  }

  trace read_whole_etdump(const haystack& input, byte_range range) const {
    const auto hole = std::ranges::upper_bound(
        input.holes(), range.offset, {}, [](byte_range item) { return item.offset + item.size; });
    if (hole != input.holes().end() && hole->offset < range.offset + range.size) {
      throw error("the listing lacks {} bytes of the ETDump at {:#x}; list that memory again",
                  hole->size, input.decoded->address.value_or(0) + hole->offset);
    }
    std::optional<byte_view> tensors = options_.tensors;
    if (!tensors && range.offset == 0) {
      tensors = input.decoded != nullptr ? input.decoded->tensors : options_.tensors_beside;
    }
    return read_etdump(input.bytes.subspan(range.offset), tensors);
  }

  // Adds what `read` returns to the findings, or its error to the unreadable.
  template <class Read>
  bool attempt(std::string_view kind, const haystack& input, byte_range range, Read read) {
    if (result_.findings.size() + result_.unreadable.size() == max_findings) {
      throw error("it holds more than {} traces; split it", max_findings);
    }
    const std::string place = input.place(range.offset);
    range.size = std::min<uint64_t>(range.size, input.bytes.size() - range.offset);
    try {
      if (range.size > patience_) throw error("too many damaged traces overlap it; cut it out");
      result_.findings.push_back({fmt::format("{}{}", kind, place), read()});
      return true;
    } catch (const error& problem) {
      patience_ -= std::min(patience_, range.size);
      const std::string where = place.empty() ? "" : fmt::format("{}{}: ", kind, place);
      result_.unreadable.push_back({range.offset, range.size, where + problem.what()});
      return false;
    }
  }

  const search_options& options_;
  search_result result_;
  uint64_t patience_ = 0;
};

[[noreturn]] void refuse(byte_view file, const std::vector<dump>& dumps) {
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
  const auto largest =
      std::ranges::max_element(dumps, {}, [](const dump& item) { return item.bytes.size(); });
  if (largest != dumps.end() && largest->bytes.size() >= 64) {
    throw error(
        "the {} bytes of {} from line {} hold no trace; check that they include the start of its "
        "memory",
        largest->bytes.size(), largest->form, largest->line);
  }
  throw error(
      "no trace found in its {} bytes: it is truncated, or not an ETDump, stream, RAM image or "
      "database, nor a log of one; capture it again",
      file.size());
}

}  // namespace

search_result search_capture(byte_view file, const search_options& options) {
  searcher finder(options);
  search_result& result = finder.result();
  finder.search({file});
  if (!result.findings.empty()) return std::move(result);

  const std::vector<dump> dumps = decode_text(file, options.implied_limit);
  for (const dump& item : dumps) finder.search({item.bytes, &item});
  if (!result.findings.empty()) return std::move(result);
  if (!result.unreadable.empty()) throw error("{}", result.unreadable.front().cause);
  refuse(file, dumps);
}

}  // namespace flatring::host
