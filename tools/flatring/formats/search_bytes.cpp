// SPDX-License-Identifier: MIT
#include "formats/search_bytes.hpp"

#include <algorithm>
#include <flatring/format/image.hpp>
#include <span>
#include <utility>

#include "formats/etdump/read.hpp"
#include "formats/native/image.hpp"
#include "formats/native/stream.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace flatring::host {
namespace {

constexpr size_t max_findings = 100'000;

std::string describe_build(byte_view id) {
  return id.empty() ? "no build id" : "build id " + to_hex(id);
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
    add_streams();
    std::ranges::stable_sort(found_, {}, [](const finding& item) { return item.range.offset; });
    for (finding& item : found_) {
      item.may_be_stale = in_memory_ && rivals_ > 1;
      for (const std::string& sentence : input_.warnings) {
        if (item.content) item.content->health.warnings.push_back(sentence);
        if (!item.content) item.problem += ". " + sentence;
      }
      all.push_back(std::move(item));
    }
    if (all.size() > max_findings) refuse_too_many();
  }

 private:
  // A console puts text between its dumps. Memory has zeros there.
  bool has_zeros(uint64_t start, uint64_t end) const {
    return start < end &&
           as_text(input_.bytes).substr(0, end).find('\0', start) != std::string_view::npos;
  }

  // Returns the stretches that are no part of an ETDump.
  std::vector<byte_range> find_etdumps() {
    std::vector<byte_range> rest;
    uint64_t end_of_last = 0;
    uint64_t from = 0;
    while (const std::optional<byte_range> dump = find_etdump(input_.bytes, from)) {
      if (add_etdump(*dump)) {
        rest.push_back({end_of_last, dump->offset - end_of_last});
        if (end_of_last != 0 && has_zeros(end_of_last, dump->offset)) in_memory_ = true;
        end_of_last = dump->end();
      }
      from = std::max(dump->offset + 1, end_of_last);
    }
    rest.push_back({end_of_last, input_.bytes.size() - end_of_last});
    return rest;
  }

  bool add_etdump(byte_range range) {
    const bool addressed = input_.decoded != nullptr && input_.decoded->address;
    const uint64_t base = addressed ? *input_.decoded->address : 0;
    const std::string kind =
        addressed ? fmt::format("ETDump at {:#x}", base + range.offset) : "ETDump";
    std::vector<trace> traces;
    const bool readable =
        attempt(kind, range, [&] {
          const auto hole =
              std::ranges::upper_bound(input_.holes(), range.offset, {}, &byte_range::end);
          if (hole != input_.holes().end() && hole->offset < range.end()) {
            throw error("the listing lacks {} bytes of the ETDump at {:#x}; list that memory again",
                        hole->size, base + hole->offset);
          }
          std::optional<byte_view> tensors = options_.tensors;
          if (!tensors && range.offset == 0) {
            tensors = input_.decoded != nullptr ? input_.decoded->tensors : options_.tensors_beside;
          }
          spend_patience(range);
          traces = read_etdump_traces(input_.bytes.subspan(range.offset), tensors);
          if (traces.size() == 1) check_build(traces.front().build_id);
          return std::move(traces.front());
        }).content != nullptr;
    for (size_t index = 1; index < traces.size(); ++index) {
      attempt(kind, range, [&] { return std::move(traces[index]); }).joins_previous = true;
    }
    ++rivals_;
    return readable;
  }

  // An ETDump needs no ELF file, but whoever gives one means the two to match.
  void check_build(byte_view id) const {
    if (!is_other_build(id, options_.firmware)) return;
    throw error("it is from build {}, but the ELF file is build {}; leave --elf out", to_hex(id),
                to_hex(options_.firmware->build_id));
  }

  void find_rings(byte_range stretch) {
    for (const image_location& ring :
         find_images(input_.bytes.subspan(stretch.offset, stretch.size))) {
      const byte_range range = {stretch.offset + ring.offset, ring.size};
      const std::string kind =
          fmt::format("ring at {:#x}, {}", ring.address, describe_build(ring.build_id));
      finding& added = attempt(kind, range, [&] {
        spend_patience(range);
        return read_ring(range);
      });
      added.other_build = is_other_build(ring.build_id, options_.firmware);
      if (!added.other_build) ++rivals_;
      in_memory_ = true;
      last_ring_ = added.range;
    }
  }

  trace read_ring(byte_range range) const {
    trace ring = read_image(input_.bytes, range.offset, input_.holes(), options_.firmware);
    if (input_.decoded == nullptr || !input_.decoded->may_shift) return ring;
    // A lost line shows only in the page after it, whose header has moved.
    uint64_t moved = input_.bytes.size();
    for (const damage& item : ring.health.damaged) moved = std::min(moved, item.offset);
    if (moved == input_.bytes.size() && present_size(range) == range.size) return ring;
    if (moved != input_.bytes.size()) {
      const uint64_t end_of_header = range.offset + sizeof(detail::image_header);
      const uint64_t trusted =
          std::max(moved, end_of_header + detail::max_page_bytes) - detail::max_page_bytes;
      ring = read_image(input_.bytes.first(trusted), range.offset, {}, options_.firmware);
    }
    ring.health.warnings.emplace_back(
        "The dump seems to have lost lines, and its rows have no addresses to say where: the "
        "newest events and the names may be wrong. Print it through flatring::text_sink.");
    return ring;
  }

  void add_streams() {
    bool first = true;
    for (const stream_location& stream : find_streams(input_.bytes)) {
      if (last_ring_ && stream.frames.size() == 1) continue;  // the firmware's own frame buffer
      finding& added = attempt("stream, " + describe_build(stream.build_id), stream.range,
                               [&] { return read_stream(stream, options_.firmware); });
      added.other_build = is_other_build(stream.build_id, options_.firmware);
      // In one memory with a ring, as in an RTT buffer, it may repeat the ring's events.
      if (last_ring_ && std::exchange(first, false) &&
          (has_zeros(last_ring_->end(), stream.range.offset) ||
           has_zeros(stream.range.end(), last_ring_->offset))) {
        ++rivals_;
      }
    }
  }

  // Adds a finding with what `read` returns, or with its error.
  template <class Read>
  finding& attempt(const std::string& kind, byte_range range, Read read) {
    if (found_.size() == max_findings) refuse_too_many();
    finding& added = found_.emplace_back();
    added.description = kind + input_.place(range.offset);
    added.range = {range.offset, present_size(range)};
    try {
      added.content = std::make_unique<trace>(read());
    } catch (const error& problem) {
      added.problem = problem.what();
    }
    return added;
  }

  uint64_t present_size(byte_range range) const {
    return std::min<uint64_t>(range.size, input_.bytes.size() - range.offset);
  }

  // Look-alikes may overlap, and reading them all would take quadratic time.
  void spend_patience(byte_range range) {
    if (present_size(range) > patience_)
      throw error("too many other traces overlap it; cut it out");
    patience_ -= present_size(range);
  }

  [[noreturn]] static void refuse_too_many() {
    throw error("it holds more than {} traces; split it", max_findings);
  }

  haystack input_;
  const search_options& options_;
  std::vector<finding> found_;
  uint64_t patience_;
  std::optional<byte_range> last_ring_;
  size_t rivals_ = 0;  // traces that may be stale, if the bytes are a copy of memory
  bool in_memory_ = false;
};

}  // namespace

std::string haystack::place(uint64_t offset) const {
  const bool addressed = decoded != nullptr && decoded->address;
  std::string text = offset == 0 || addressed ? "" : fmt::format(", at byte {}", offset);
  if (decoded != nullptr) text += fmt::format(", in {} from line {}", decoded->form, decoded->line);
  return text;
}

void search_bytes(const haystack& input, const search_options& options, std::vector<finding>& all) {
  searcher(input, options).add_to(all);
}

}  // namespace flatring::host
