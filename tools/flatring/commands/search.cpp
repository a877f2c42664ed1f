// SPDX-License-Identifier: MIT
#include "commands/search.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "read/etdump.hpp"
#include "read/image.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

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

  // Such as ", in base64 from line 3". Empty for the start of the file.
  std::string place(uint64_t offset) const {
    const bool addressed = decoded != nullptr && decoded->address;
    const std::string text = offset == 0 || addressed ? "" : fmt::format(", at byte {}", offset);
    if (decoded == nullptr) return text;
    return fmt::format("{}, in {} from line {}", text, decoded->form, decoded->line);
  }
};

uint64_t end_of(byte_range range) { return range.offset + range.size; }

// A stray "ED00", as in a text column, has neither the right size nor a root table nearby.
std::optional<size_t> claimed_etdump_size(byte_view bytes) {
  const std::optional<size_t> size = etdump_size(bytes);
  return size && (size == bytes.size() || load<uint32_t>(bytes, 4) <= UINT16_MAX) ? size
                                                                                  : std::nullopt;
}

// A trace keeps only the first bytes of a long id.
bool is_other_build(byte_view id, const literal_source* firmware) {
  return firmware != nullptr && !firmware->build_id.empty() &&
         !as_text(firmware->build_id).starts_with(as_text(id));
}

class searcher {
 public:
  searcher(const haystack& input, const search_options& options)
      : input_(input), options_(options), patience_(8 * uint64_t{input.bytes.size()}) {}

  void add_to(std::vector<finding>& all) {
    for (const byte_range stretch : find_etdumps()) find_rings(stretch);
    std::ranges::stable_sort(found_, {}, [](const finding& item) { return item.range.offset; });
    const bool rivals = in_memory_ && std::ranges::count(found_, false, &finding::other_build) > 1;
    for (finding& item : found_) {
      item.may_be_stale = rivals;
      all.push_back(std::move(item));
    }
    if (all.size() > max_findings) refuse_too_many();
  }

 private:
  // Returns the stretches that are no part of an ETDump.
  std::vector<byte_range> find_etdumps() {
    const std::string_view text = as_text(input_.bytes);
    std::vector<byte_range> rest;
    uint64_t end_of_last = 0;
    size_t marker = text.find(etdump_marker, etdump_marker_offset);
    while (marker != std::string_view::npos) {
      const size_t offset = marker - etdump_marker_offset;
      const std::optional<size_t> size = claimed_etdump_size(input_.bytes.subspan(offset));
      if (size && add_etdump({offset, *size})) {
        rest.push_back({end_of_last, offset - end_of_last});
        // A console puts text between its dumps. Memory has zeros there.
        in_memory_ |=
            end_of_last != 0 &&
            text.substr(end_of_last, offset - end_of_last).find('\0') != std::string_view::npos;
        end_of_last = offset + *size;
      }
      marker = text.find(etdump_marker,
                         std::max<uint64_t>(marker + 1, end_of_last + etdump_marker_offset));
    }
    rest.push_back({end_of_last, text.size() - end_of_last});
    return rest;
  }

  bool add_etdump(byte_range range) {
    const std::optional<uint64_t> address =
        input_.decoded != nullptr ? input_.decoded->address : std::nullopt;
    const std::string kind =
        address ? fmt::format("ETDump at {:#x}", *address + range.offset) : "ETDump";
    const finding& added = attempt(kind, range, [&] {
      const auto hole = std::ranges::upper_bound(input_.holes(), range.offset, {}, end_of);
      if (hole != input_.holes().end() && hole->offset < end_of(range)) {
        throw error("the listing lacks {} bytes of the ETDump at {:#x}; list that memory again",
                    hole->size, address.value_or(0) + hole->offset);
      }
      std::optional<byte_view> tensors = options_.tensors;
      if (!tensors && range.offset == 0) {
        tensors = input_.decoded != nullptr ? input_.decoded->tensors : options_.tensors_beside;
      }
      return read_etdump(input_.bytes.subspan(range.offset), tensors);
    });
    return added.content.has_value();
  }

  void find_rings(byte_range stretch) {
    for (const image_location& ring :
         find_images(input_.bytes.subspan(stretch.offset, stretch.size))) {
      const uint64_t offset = stretch.offset + ring.offset;
      const std::string kind =
          fmt::format("ring at {:#x}, {}", ring.address,
                      ring.build_id.empty() ? "no build id" : "build id " + to_hex(ring.build_id));
      attempt(kind, {offset, ring.size}, [&] {
        return read_image(input_.bytes, offset, input_.holes(), options_.firmware);
      }).other_build = is_other_build(ring.build_id, options_.firmware);
      in_memory_ = true;
    }
  }

  // Adds a finding with what `read` returns, or with its error.
  template <class Read>
  finding& attempt(const std::string& kind, byte_range range, Read read) {
    if (found_.size() == max_findings) refuse_too_many();
    finding& added = found_.emplace_back();
    added.description = kind + input_.place(range.offset);
    added.range = {range.offset,
                   std::min<uint64_t>(range.size, input_.bytes.size() - range.offset)};
    try {
      if (added.range.size > patience_) throw error("too many other traces overlap it; cut it out");
      patience_ -= added.range.size;
      added.content = read();
    } catch (const error& problem) {
      added.problem = problem.what();
    }
    return added;
  }

  [[noreturn]] static void refuse_too_many() {
    throw error("it holds more than {} traces; split it", max_findings);
  }

  haystack input_;
  const search_options& options_;
  std::vector<finding> found_;
  uint64_t patience_;  // look-alikes may overlap, and reading them all would take quadratic time
  bool in_memory_ = false;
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
        "the {} bytes in {} from line {} hold no trace; check that they include the start of its "
        "memory",
        largest->bytes.size(), largest->form, largest->line);
  }
  throw error(
      "no trace found in its {} bytes: it is truncated, or not an ETDump, stream, RAM image or "
      "database, nor a log of one; capture it again",
      file.size());
}

}  // namespace

std::vector<finding> search_capture(byte_view file, const search_options& options) {
  std::vector<finding> found;
  searcher({file}, options).add_to(found);
  if (std::ranges::any_of(found,
                          [](const finding& item) { return item.content || item.other_build; }))
    return found;

  const std::vector<dump> dumps = decode_text(file, options.implied_limit);
  for (const dump& item : dumps) searcher({item.bytes, &item}, options).add_to(found);
  if (found.empty()) refuse(file, dumps);
  return found;
}

}  // namespace flatring::host
