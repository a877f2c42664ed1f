// SPDX-License-Identifier: MIT
#include "formats/native/stream_contents.hpp"

#include <algorithm>
#include <utility>

#include "formats/native/records.hpp"
#include "support/error.hpp"
#include "support/units.hpp"

namespace flatring::host {
namespace {

using detail::frame_type;
using detail::image_header;

uint64_t key_of(detail::ring_position position) {
  return uint64_t{position.lap} << 32 | position.offset;
}

}  // namespace

void tensor_chunks::add(const frame& item) {
  const byte_view bytes = item.payload.subspan(sizeof(detail::ring_position));
  const uint64_t start = key_of(load<detail::ring_position>(item.payload));
  if (bytes.empty() || (!chunks_.empty() && start < chunks_.back().end)) return;
  chunks_.push_back({start + bytes.size(), bytes, item.offset});
  unread_ += bytes.size();
}

tensor_lookup tensor_chunks::join(const detail::tensor_descriptor& tensor) {
  if ((tensor.flags & detail::tensor_descriptor::stored) == 0) return absence_of(tensor);
  uint64_t at = key_of(tensor.position);
  joined_.clear();
  for (auto chunk = std::ranges::upper_bound(chunks_, at, {}, &sent_chunk::end);
       joined_.size() != tensor.bytes; ++chunk) {
    if (chunk == chunks_.end() || chunk->end - at > chunk->bytes.size()) return absence_of(tensor);
    const byte_view rest = chunk->bytes.last(chunk->end - at);
    const size_t size = std::min<size_t>(rest.size(), tensor.bytes - joined_.size());
    // Tensors never overlap, so together they are no larger than what was sent.
    if (size > unread_) return absence_of(tensor);
    unread_ -= size;
    joined_.insert(joined_.end(), rest.data(), rest.data() + size);
    at += size;
  }
  return byte_view(joined_);
}

void stream_contents::add(const frame& item) {
  if (item.header.version - 1U >= detail::frame_version) {
    throw error("it has stream format {}, and this flatring reads up to {}; update the tool",
                item.header.version, detail::frame_version);
  }
  if (!first) first = item.header;
  const byte_view payload = item.payload;
  const frame_type type = item.header.type;
  if (type == frame_type::page) {
    final_tables = tables.size();
    status_follows_pages = closed = false;
  } else if (const auto latest = status_of(item)) {
    status = latest;
    status_follows_pages = true;
    closed = type == frame_type::closing;
  } else if (type == frame_type::literals) {
    names.add_catalog(payload);
  } else if (type == frame_type::catalog && payload.size() >= 4) {
    names.add_catalog(payload.subspan(4), load<uint32_t>(payload));
  } else if (type == frame_type::ledger && payload.size() >= 4) {
    if (load<uint32_t>(payload) == 0) final_tables = tables.size();
    const size_t size =
        (payload.size() - 4) / detail::ledger_entry_bytes * detail::ledger_entry_bytes;
    tables.insert(tables.end(), payload.data() + 4, payload.data() + 4 + size);
  } else if (type == frame_type::tensors && payload.size() >= sizeof(detail::ring_position)) {
    tensors.add(item);
  } else if (type == frame_type::statistics) {
    statistics.add_report(payload);
  } else if (type == frame_type::longest_run) {
    statistics.add_run_part(payload);
  } else if (type != frame_type::packed) {  // its pages follow it
    ++unknown_frames;
  }
}

image_header stream_contents::header() const {
  if (status) return *status;
  const uint8_t flags = first.value_or(detail::frame_header{}).flags;
  image_header implied{};
  implied.layout.version = detail::format_version;
  implied.layout.pointer_bytes = (flags & detail::frame_header::wide_pointers) != 0 ? 8 : 4;
  if ((flags & detail::frame_header::stamps_count_down) != 0) {
    implied.layout.flags = detail::image_layout::stamps_count_down;
  }
  return implied;
}

std::optional<uint32_t> stream_contents::end_event() const {
  return status_follows_pages ? std::optional(header().next.first_event) : std::nullopt;
}

tracer_piece stream_contents::to_piece(const stream_location& stream) && {
  tracer_piece piece;
  piece.format = trace_format::stream;
  piece.health.checked = true;  // only frames whose CRC holds are read
  piece.header = header();
  piece.has_header = status.has_value();
  piece.end_event = end_event();
  piece.names = std::move(names);
  piece.statistics = std::move(statistics);
  piece.tables = std::move(tables);
  piece.final_tables = final_tables;
  piece.tensors = [chunks = std::move(tensors)](const detail::tensor_descriptor& tensor,
                                                trace_health&) mutable {
    return chunks.join(tensor);
  };
  piece.frames = {first.value_or(detail::frame_header{}).stream, stream.runs, closed};
  piece.owners.push_back(stream.copies);
  if (stream.tail.size != 0) {
    piece.health.damaged.push_back(
        {stream.tail.offset, stream.tail.size, "the stream ends without a whole frame"});
  }
  if (unknown_frames != 0) {
    piece.health.warnings.push_back(fmt::format("Skipped {} that only a newer flatring can read.",
                                                counted(unknown_frames, "frame")));
  }
  return piece;
}

tracer_piece stream_piece(const stream_location& stream, const literal_source* firmware) {
  stream_contents contents;
  for (const frame& item : stream.frames) contents.add(item);
  tracer_piece piece = std::move(contents).to_piece(stream);
  check_readable(piece.header, firmware);
  for (const frame& item : stream.frames) {
    if (item.header.type == frame_type::page) {
      piece.add_page(item.payload, item.offset + sizeof item.header);
    }
  }
  return piece;
}

}  // namespace flatring::host
