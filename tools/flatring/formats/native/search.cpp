// SPDX-License-Identifier: MIT
//
// Finds the RAM images and the streams among other bytes.
#include <algorithm>
#include <flatring/format/image.hpp>
#include <utility>

#include "formats/native/image.hpp"
#include "formats/native/stream_sorter.hpp"
#include "formats/registry.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace flatring::host {
namespace {

std::string describe_build(byte_view id) {
  return id.empty() ? "no build id" : "build id " + to_hex(id);
}

tracer_piece read_ring(const haystack& input, byte_range range) {
  const literal_source* const firmware = input.options.firmware;
  tracer_piece ring = image_piece(input.bytes, range.offset, input.holes(), firmware);
  if (input.decoded == nullptr || !input.decoded->may_shift) return ring;
  // A lost line shows only in the page after it, whose header has moved.
  uint64_t moved = input.bytes.size();
  const trace decoded = read_piece(ring, firmware);
  for (const damage& item : decoded.health.damaged) moved = std::min(moved, item.offset);
  if (moved == input.bytes.size() && input.present_size(range) == range.size) return ring;
  if (moved != input.bytes.size()) {
    const uint64_t end_of_header = range.offset + sizeof(detail::image_header);
    const uint64_t trusted =
        std::max(moved, end_of_header + detail::max_page_bytes) - detail::max_page_bytes;
    ring = image_piece(input.bytes.first(trusted), range.offset, {}, firmware);
  }
  ring.health.warnings.emplace_back(
      "The dump seems to have lost lines, and its rows have no addresses to say where: the "
      "newest events and the names may be wrong. Print it through flatring::text_sink.");
  return ring;
}

// Returns where the last one lies.
std::optional<byte_range> add_rings(haystack& input) {
  std::optional<byte_range> last_ring;
  for (const byte_range stretch : input.unclaimed) {
    for (const image_location& ring :
         find_images(input.bytes.subspan(stretch.offset, stretch.size))) {
      const byte_range range = {stretch.offset + ring.offset, ring.size};
      const std::string kind =
          fmt::format("ring at {:#x}, {}", ring.address, describe_build(ring.build_id));
      piece& added = input.attempt(kind, range, [&] {
        input.spend_patience(range);
        return read_ring(input, range);
      });
      added.other_build = input.is_other_build(ring.build_id);
      if (!added.other_build) ++input.rivals;
      input.in_memory = true;
      last_ring = added.range;
    }
  }
  return last_ring;
}

// What follows a stream may be console text, or the dump or image of a fault handler.
// `others` is sorted.
byte_range damaged_part(const haystack& input, byte_range tail, std::span<const uint64_t> others) {
  const auto next = std::ranges::lower_bound(others, tail.offset);
  if (next != others.end()) tail.size = std::min(tail.size, *next - tail.offset);
  return may_be_part_of_frame(input.bytes.subspan(tail.offset, tail.size)) ? tail : byte_range{};
}

void add_streams(haystack& input, std::optional<byte_range> last_ring) {
  std::vector<uint64_t> others;
  others.reserve(input.pieces.size());
  for (const piece& item : input.pieces) others.push_back(item.range.offset);
  std::ranges::sort(others);
  bool first = true;
  for (stream_location& stream : find_streams(input.bytes)) {
    stream.tail = damaged_part(input, stream.tail, others);
    const bool is_one_frame = stream.frames.front().end() == stream.frames.back().end();
    if (last_ring && is_one_frame) {  // perhaps the firmware's own frame buffer
      input.passed_over.push_back(stream.range);
      continue;
    }
    piece& added = input.attempt("stream, " + describe_build(stream.build_id), stream.range,
                                 [&] { return stream_piece(stream, input.options.firmware); });
    added.other_build = input.is_other_build(stream.build_id);
    // In one memory with a ring, as in an RTT buffer, it may repeat the ring's events.
    if (last_ring && std::exchange(first, false) &&
        (input.has_zeros(last_ring->end(), stream.range.offset) ||
         input.has_zeros(stream.range.end(), last_ring->offset))) {
      ++input.rivals;
    }
  }
}

}  // namespace

bool may_hold_native(const haystack& input) {
  const std::string_view text = as_text(input.bytes);
  const std::string_view magic(reinterpret_cast<const char*>(detail::image_magic),
                               sizeof detail::image_magic);
  // A stream's status frames hold the magic too, so this order seldom reads far.
  return text.find(magic) != std::string_view::npos ||
         text.find(as_text(detail::frame_marker)) != std::string_view::npos;
}

void search_native(haystack& input) { add_streams(input, add_rings(input)); }

}  // namespace flatring::host
