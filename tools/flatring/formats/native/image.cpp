// SPDX-License-Identifier: MIT
#include "formats/native/image.hpp"

#include <algorithm>
#include <flatring/format/image.hpp>
#include <flatring/format/supplement.hpp>
#include <optional>

#include "formats/native/frozen_image.hpp"
#include "formats/native/header.hpp"
#include "formats/native/page_times.hpp"
#include "formats/native/records.hpp"
#include "support/error.hpp"

namespace flatring::host {
namespace {

using detail::image_header;
using detail::page_header;

// One image within the input. Offsets count from its header.
class image_memory {
 public:
  image_memory(byte_view bytes, uint64_t offset, std::span<const byte_range> missing)
      : bytes_(bytes), start_(offset), missing_(missing) {}

  uint64_t input_offset(uint64_t offset) const { return start_ + offset; }

  // As much of the range as is there without a break.
  byte_view prefix(uint64_t offset, uint64_t size) const {
    const uint64_t first = std::min<uint64_t>(input_offset(offset), bytes_.size());
    uint64_t last = std::min<uint64_t>(first + size, bytes_.size());
    const auto hole = std::ranges::upper_bound(missing_, first, {}, &byte_range::end);
    if (hole != missing_.end()) last = std::clamp(hole->offset, first, last);
    return bytes_.subspan(first, last - first);
  }

  bool ends_before(uint64_t offset) const { return input_offset(offset) >= bytes_.size(); }

 private:
  byte_view bytes_;
  uint64_t start_;
  std::span<const byte_range> missing_;
};

// Adjacent stretches with one cause are reported as one.
void report(trace_health& target, damage item) {
  std::vector<damage>& all = target.damaged;
  if (!all.empty() && all.back().cause == item.cause &&
      all.back().offset + all.back().size == item.offset) {
    all.back().size += item.size;
  } else {
    all.push_back(std::move(item));
  }
}

byte_view region(trace_health& target, const image_memory& memory, uint64_t offset, uint64_t size,
                 const char* what) {
  const byte_view part = memory.prefix(offset, size);
  if (part.size() != size) {
    report(target, {memory.input_offset(offset + part.size()), size - part.size(),
                    fmt::format("the capture lacks a part of {}", what)});
  }
  return part;
}

// Reads from the oldest page to the cursor. Returns the number after the last event, if known.
std::optional<uint32_t> read_pages(tracer_piece& piece, const image_memory& memory,
                                   bool is_intact) {
  const image_header& header = piece.header;
  trace_health& target = piece.health;
  // With 32-bit pointers, the cursor is the low half of what this host sees as one.
  const uint64_t cursor = detail::address_of(header.events.window.cursor) &
                          (header.layout.pointer_bytes > 4 ? UINT64_MAX : UINT32_MAX);
  if (cursor == 0) return header.next.first_event;
  const uint32_t ring_bytes = header.events.bytes;
  const uint32_t page_bytes = header.layout.page_bytes;
  const uint32_t last_byte =
      static_cast<uint32_t>(cursor) - header.address - header.layout.pages_at - 1;
  const uint32_t oldest = header.events.oldest;
  if (last_byte >= ring_bytes || last_byte % page_bytes + 1 < sizeof(page_header) ||
      oldest >= ring_bytes || oldest % page_bytes != 0) {
    throw error("the ring's write position is corrupt; halt the target, and copy its memory again");
  }
  const uint32_t newest = last_byte - last_byte % page_bytes;
  const uint64_t pages = (uint64_t{newest} + ring_bytes - oldest) % ring_bytes / page_bytes + 1;

  std::optional<uint32_t> end_event = header.next.first_event;
  page_origin origin = header.frozen != 0 ? page_origin::at_rest : page_origin::perhaps_live;
  for (uint64_t index = 0; index < pages; ++index) {
    const uint64_t page = (oldest + index * page_bytes) % ring_bytes;
    const uint64_t at = header.layout.pages_at + page;
    if (memory.ends_before(at)) {
      const uint64_t absent = std::min(pages - index, (ring_bytes - page) / page_bytes);
      report(target, {memory.input_offset(at), absent * page_bytes,
                      "the capture ends before the ring does"});
      index += absent - 1;
      continue;
    }
    const byte_view present = memory.prefix(at, page_bytes);
    const auto stated =
        present.size() >= sizeof(page_header) ? load<page_header>(present) : page_header{};
    const size_t used = page == newest ? last_byte % page_bytes + 1
                                       : sizeof stated + size_t{stated.slots} * detail::slot_bytes;
    // The header's sequence number is one ahead for a moment while a page opens.
    const auto ahead =
        static_cast<uint16_t>(header.next.sequence - (stated.sequence + pages - index));
    if (used > present.size()) {
      report(target, {memory.input_offset(at), page_bytes, "the capture lacks a part of a page"});
    } else if (ahead > 1) {
      report(target, {memory.input_offset(at), page_bytes,
                      "a page is out of sequence: it is corrupt, or changed while it was copied"});
      origin = page_origin::live;
    } else {
      piece.add_page(present.first(used), memory.input_offset(at));
      // While the newest page is being filled, the header's number leaves its events out.
      if (page == newest && stated.first_event == header.next.first_event) end_event.reset();
    }
  }
  if (!is_intact) drop_misfits(piece, origin);
  return end_event;
}

// An ETDump holds a copy of the header, right after the losses. No ring follows that copy.
bool is_copy_in_etdump(byte_view bytes, size_t at, size_t header_bytes) {
  using detail::supplement_head;
  using detail::supplement_tag;
  const size_t losses = header_bytes - offsetof(image_header, losses);
  return at >= 8 && at - 8 >= losses &&
         load<uint32_t>(bytes, at - 4) ==
             supplement_head(supplement_tag::header, header_bytes / 4) &&
         load<uint32_t>(bytes, at - losses - 8) ==
             supplement_head(supplement_tag::losses, losses / 4);
}

}  // namespace

std::vector<image_location> find_images(byte_view bytes) {
  const std::string_view magic(detail::at_offset<char>(detail::image_magic),
                               sizeof detail::image_magic);
  const std::string_view text = as_text(bytes);
  std::vector<image_location> found;
  for (size_t at = text.find(magic); at != std::string_view::npos; at = text.find(magic, at + 1)) {
    const auto header = header_of(bytes.subspan(at));
    if (!header || !detail::is_sound(*header)) continue;
    if (is_copy_in_etdump(bytes, at, header->layout.header_bytes)) continue;
    found.push_back({at, detail::image_bytes(*header), header->address, build_id_of(*header)});
  }
  return found;
}

tracer_piece image_piece(byte_view bytes, uint64_t offset, std::span<const byte_range> missing,
                         const literal_source* firmware) {
  const image_memory memory(bytes, offset, missing);
  const auto stored = header_of(memory.prefix(0, UINT16_MAX));
  if (!stored || !detail::is_sound(*stored)) {
    throw error("the header of the tracer's memory is not whole; copy that memory again");
  }
  image_header header = *stored;
  const detail::image_layout& layout = header.layout;
  tracer_piece piece;
  const bool is_intact =
      verify_image(memory.prefix(0, detail::image_bytes(header)), offset, header, piece.health);
  check_readable(header, firmware);
  piece.format = trace_format::ram_image;
  piece.header = header;

  const uint32_t catalog_bytes =
      std::min(header.catalog_used, layout.tensors_at - layout.catalog_at);
  piece.names.add_catalog(
      region(piece.health, memory, layout.catalog_at, catalog_bytes, "the name table"));
  const byte_view tables = region(piece.health, memory, layout.ledger_at,
                                  layout.catalog_at - layout.ledger_at, "the tables");
  piece.tables.assign(tables.begin(), tables.end());

  if ((layout.flags & detail::image_layout::has_statistics) != 0 &&
      !piece.statistics.add_image(memory.prefix(0, layout.ledger_at), header)) {
    report(piece.health, {offset, layout.ledger_at, "the statistics are cut or corrupt"});
  }

  // Blocks that the ring still holds never overlap, so together they are no larger than it.
  const uint64_t tensor_bytes = layout.pages_at - layout.tensors_at;
  piece.tensors = [memory, tensor_bytes, ring = header.tensors, at = uint64_t{layout.tensors_at},
                   unread = std::min<uint64_t>(tensor_bytes, bytes.size())](
                      const detail::tensor_descriptor& tensor,
                      trace_health& health) mutable -> tensor_lookup {
    if ((tensor.flags & detail::tensor_descriptor::stored) == 0 || !ring.holds(tensor.position) ||
        uint64_t{tensor.position.offset} + tensor.bytes > tensor_bytes || tensor.bytes > unread) {
      return absence_of(tensor);
    }
    const byte_view part =
        region(health, memory, at + tensor.position.offset, tensor.bytes, "a tensor");
    unread -= part.size();
    return part.size() == tensor.bytes ? tensor_lookup(part) : absence_of(tensor);
  };
  piece.end_event = read_pages(piece, memory, is_intact);
  return piece;
}

}  // namespace flatring::host
